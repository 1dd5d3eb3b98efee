#include "subjects/subject.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <debug-info/library_search.hpp>
#include <elf-object/build_id.hpp>
#include <elf-object/running_kernel.hpp>

#include "subjects/elf_subject.hpp"
#include "subjects/running_kernel.hpp"

namespace phost::probe {
namespace {

std::unique_ptr<elf::File> find_debug_kernel(const Context& context) {
  const phost_build_id id = elf::running_build_id(elf::kernel_path);
  if (id.length == 0) {
    return nullptr;
  }
  const phost_object kernel = file_object("");
  utsname names{};
  ::uname(&names);
  for (const char* pattern :
       {"/usr/lib/debug/boot/vmlinux-{}", "/usr/lib/debug/lib/modules/{}/vmlinux",
        "/lib/modules/{}/build/vmlinux", "/boot/vmlinux-{}"}) {
    const std::string path = fmt::format(fmt::runtime(pattern), names.release);
    if (auto file = context.files.locator().open_build(kernel, path, id);
        file && symbols::has_dwarf(*file)) {
      return file;
    }
  }
  return context.files.open_debug(kernel, id);
}

std::unique_ptr<elf::File> open_named_kernel(const std::string& path, bool must_be_running) {
  std::unique_ptr<elf::File> file =
      std::move(symbols::find_object(!path.contains('/') ? "./" + path : path, nullptr)[0]);
  if (must_be_running &&
      !elf::same_build(file->build_id(), elf::running_build_id(elf::kernel_path))) {
    throw bad_probe(path + " is not the running kernel, as its build-id differs",
                    "name the vmlinux of this build; -D, -L and -V work with any");
  }
  return file;
}

}  // namespace

Subjects open_subjects(const Context& context, bool must_be_running) {
  const phost_probe_options& options = context.options;
  Subjects subjects;
  if (options.object != nullptr) {
    for (auto& file : symbols::find_object(options.object, options.program)) {
      subjects.push_back(std::make_unique<ElfSubject>(context, std::move(file), false));
    }
    return subjects;
  }
  std::unique_ptr<elf::File> vmlinux;
  if (options.module == nullptr) {
    vmlinux = options.vmlinux != nullptr ? open_named_kernel(options.vmlinux, must_be_running)
                                         : find_debug_kernel(context);
  }
  if (vmlinux) {
    subjects.push_back(std::make_unique<ElfSubject>(context, std::move(vmlinux), true));
  } else {
    subjects.push_back(std::make_unique<RunningKernel>(context));
  }
  return subjects;
}

}  // namespace phost::probe
