#include "syscall_signatures.hpp"

#include <map>
#include <mutex>
#include <phost/cxx/plugin.hpp>

#include "kernel/tracefs.hpp"
#include "tracepoint-format/tracepoint_format.hpp"

namespace phost::perf {
namespace {

struct Signature {
  Signature(const std::string& name, std::string text) : format(std::move(text)) {
    value.name = name.c_str();
    for (const tracepoint::Field& field : format.fields()) {
      // Newer kernels add copies of what arguments point to, as "__filename_val".
      if (value.argument_count < std::size(value.argument_names) &&
          !std::string_view(field.name()).starts_with("__")) {
        value.argument_names[value.argument_count] = field.name();
        value.argument_styles[value.argument_count++] = field.style();
      }
    }
  }

  tracepoint::Format format;
  phost_syscall_signature value = sized<phost_syscall_signature>();
};

}  // namespace

const phost_syscall_signature* find_syscall_signature(const char* name) try {
  static std::mutex mutex;
  static std::map<std::string, std::unique_ptr<Signature>> known;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = known.try_emplace(name);
  if (is_new) {
    if (auto text = read_tracepoint_format({"syscalls", "sys_enter_" + entry->first})) {
      entry->second = std::make_unique<Signature>(entry->first, std::move(*text));
    }
  }
  return entry->second ? &entry->second->value : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace phost::perf
