// `phost plugins check`. The plugin runs in a child process, so that a crash is a finding too.
#include <fmt/core.h>
#include <phost/draft/arch_plugin.h>
#include <phost/export.h>
#include <phost/unwinder.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <phost/cxx/arch.hpp>
#include <phost/cxx/nearest.hpp>

#include "cli/command.hpp"
#include "plugins/interface_check.hpp"
#include "plugins/registry.hpp"
#include "syscalls/catalog.hpp"
#include "text/escape.hpp"
#include "text/output.hpp"
#include "values/emitter.hpp"

namespace phost {
namespace {

constexpr unsigned seconds_for_a_step = 20;

// What the child tells its parent, in shared memory.
struct Progress {
  char step[256];
  uint32_t errors;
  bool finished;
};

// Follows the nesting of a decoder's values, and keeps none of them.
class NestingCounter : public Emitter<NestingCounter> {
 public:
  void on_key(Name /*name*/) {}
  void on_number(uint64_t /*value*/, uint32_t /*style*/) {}
  void on_bytes(std::string_view /*data*/, uint32_t /*style*/, bool /*cut*/) {}
  void on_enumeration(uint64_t /*value*/, const phost_names& /*names*/) {}
  void on_flags(uint64_t /*bits*/, const phost_names& /*names*/) {}
  void on_word(Name /*name*/) {}
  void on_begin(uint32_t /*container*/, std::string_view /*name*/) { ++depth; }
  void on_end() { --depth; }
  void on_truncated() {}
  void on_remark(std::string_view /*text*/) {}

  int depth = 0;
};

const phost_capture* nothing(const phost_call*, uint32_t, uint32_t, uint64_t) { return nullptr; }

const phost_capture* zeros(const phost_call*, uint32_t when, uint32_t kind, uint64_t address) {
  static struct {
    phost_capture header;
    uint8_t bytes[PHOST_MAX_CAPTURE];
  } capture;
  capture.header = {address, 4096, static_cast<uint8_t>(when), static_cast<uint8_t>(kind)};
  return kind == PHOST_CAPTURE_BYTES ? &capture.header : nullptr;
}

class Checker {
 public:
  Checker(Registry& registry, Progress& progress) : registry_(registry), progress_(progress) {}

  void check_file(const std::string& path) {
    const phost_plugin* plugin = nullptr;
    attempt("loading it", [&] { plugin = &registry_.add(path); });
    if (plugin == nullptr) {
      return;
    }
    attempt("reading its lists", [&] { check_lists(*plugin, std::filesystem::path(path).stem()); });
    for (const phost_interface* each = plugin->provides; each->id != nullptr; ++each) {
      const std::string_view id = each->id;
      if (id == PHOST_DECODERS_ID) {
        check_decoders(*static_cast<const phost_decoders*>(each->table));
      } else if (id == PHOST_EXPORT_ID) {
        attempt("exporting one sample",
                [&] { check_export(*static_cast<const phost_export*>(each->table)); });
      } else if (id == PHOST_UNWINDER_ID) {
        attempt("opening its unwinder", [&] {
          const Instance unwinder(registry_, *static_cast<const phost_unwinder*>(each->table));
        });
      }
    }
  }

 private:
  template <class Body>
  void attempt(const std::string& step, Body body) {
    progress_.step[step.copy(progress_.step, sizeof progress_.step - 1)] = '\0';
    alarm(seconds_for_a_step);
    try {
      body();
    } catch (const Error& failure) {
      report("error", failure.what(), failure.remedy());
    }
  }

  // Each ABI is apt to show the same fault.
  void report(std::string_view weight, const std::string& cause, const std::string& remedy) {
    if (reported_.insert(cause).second) {
      progress_.errors += weight == "error" ? 1 : 0;
      print(fmt::format("{}: {}\n", weight, printable(cause)) +
            (remedy.empty() ? "" : fmt::format("  remedy: {}\n", printable(remedy))));
    }
  }

  void check_lists(const phost_plugin& plugin, const std::string& file_name) {
    if (plugin.provides->id == nullptr) {
      report("error", "it provides no interface", "list its tables in 'provides'");
    }
    for (const phost_interface* each = plugin.provides; each->id != nullptr; ++each) {
      if (is_draft(each->id)) {
        report("warning", fmt::format("{} is a draft", each->id),
               "rebuild the plugin for each release of phost");
      } else if (is_too_new(each->id)) {
        report("warning", fmt::format("this phost does not know {}", each->id), "");
      }
      if (!Registry::is_searched(file_name, each->id)) {
        report("warning",
               fmt::format("a file called {}.so is not searched for {}", file_name, each->id),
               "rename it so that it does not start like another kind of plugin");
      }
    }
    for (const char* const* id = plugin.needs; id != nullptr && *id != nullptr; ++id) {
      if (registry_.all(*id).empty()) {
        report("error", fmt::format("it needs {}, which no installed plugin provides", *id),
               "install one that does, or correct the id");
      }
    }
  }

  void check_decoders(const phost_decoders& table) {
    std::set<std::string> unknown;
    std::vector<std::string_view> known;
    find_abi(registry_, [&](const phost_abi& abi) {
      attempt(fmt::format("opening its decoders for {}", abi.name), [&] {
        const Catalog catalog(registry_, abi, {});
        for (uint32_t number = 0; number < catalog.count(); ++number) {
          known.push_back(catalog.syscall(number).name);
        }
        const phost_decoder_options options{
            .size = sizeof options, .string_limit = 32, .abi = &abi};
        phost_decoder_set set{};
        check(table.open, &registry_, &options, &set);
        for (const phost_decoder* decoder : std::span(set.decoders, set.count)) {
          if (catalog.number_of(decoder->syscall)) {
            check_printing(*decoder, abi);
          } else {
            unknown.insert(decoder->syscall);
          }
        }
        attempt("closing its decoders", [&] {
          if (table.close != nullptr) {
            table.close(set.instance);
          }
        });
      });
      return false;
    });
    for (const std::string& name : unknown) {
      if (const std::string_view near = nearest(name, known); near != name) {
        report("error", fmt::format("no installed architecture has a syscall '{}'", name),
               near.empty() ? "use the kernel's name for it" : fmt::format("try '{}'", near));
      }
    }
  }

  void check_printing(const phost_decoder& decoder, const phost_abi& abi) {
    phost_call call{.size = sizeof call, .flags = PHOST_CALL_RETURNED, .abi = &abi};
    std::ranges::fill(call.arguments, 0x1000);
    for (const phost_selector& selector : decoder.selectors) {
      uint64_t& argument = call.arguments[selector.argument];
      argument = (argument & ~selector.mask) | selector.value;
    }
    for (uint32_t index = 0; index <= PHOST_RESULT; ++index) {
      const char* result = decoder.prints_result != 0 ? "result" : nullptr;
      const char* name = index == PHOST_RESULT ? result : decoder.names[index];
      if (name == nullptr) {
        continue;
      }
      const std::string printing = fmt::format("printing {}'s {}", decoder.syscall, name);
      for (const bool readable : {false, true}) {
        call.captured = readable ? zeros : nothing;
        attempt(printing + (readable ? " from zeros" : " when no memory could be read"), [&] {
          NestingCounter counter;
          decoder.print(&decoder, &call, index, &counter);
          if (counter.depth != 0) {
            report("error", "begin and end do not match in " + printing, "end each begin once");
          }
        });
      }
    }
  }

  void check_export(const phost_export& table) {
    const phost_export_type type{.size = sizeof type, .name = "task-clock"};
    const phost_export_thread thread{.size = sizeof thread, .pid = 1, .tid = 1, .comm = "init"};
    const phost_export_frame frame{.function = "main", .file = ""};
    const phost_export_site site{
        .size = sizeof site, .frames = &frame, .frame_count = 1, .object = ""};
    const phost_export_stack stack{.size = sizeof stack, .site = &site};
    const phost_export_event sample{.size = sizeof sample,
                                    .kind = PHOST_EXPORT_SAMPLE,
                                    .weight = 1,
                                    .type = &type,
                                    .thread = &thread,
                                    .stack = &stack,
                                    .details = ""};
    const phost_export_event lost{
        .size = sizeof lost, .kind = PHOST_EXPORT_LOST, .weight = 1, .details = ""};
    phost_export_output output{.size = sizeof output,
                               .title = "check",
                               .write = [](phost_export_output*, const void*, uint64_t) {}};
    void* instance = nullptr;
    check(table.open, &registry_, &output, &instance);
    check(table.add, instance, std::array{&sample}.data(), 1);
    attempt("exporting a lost event, which has no type, thread or stack",
            [&] { check(table.add, instance, std::array{&lost}.data(), 1); });
    attempt("finishing the export", [&] { check(table.finish, instance); });
    table.close(instance);
  }

  Registry& registry_;
  Progress& progress_;
  std::set<std::string> reported_;
};

class Check : public Command {
 public:
  explicit Check(Registry& registry) : registry_(registry) {}

  void define(Options& /*options*/) override {}

  int run(const Words& words) override {
    if (words.empty()) {
      throw Error(PHOST_BAD_INPUT, "no plugin was given");
    }
    int status = 0;
    for (const std::string& path : words) {
      const uint32_t errors = errors_in(path);
      print(fmt::format(
          "{}: {}\n", printable(path),
          errors == 0 ? "ok" : fmt::format("{} error{}", errors, errors == 1 ? "" : "s")));
      status = errors == 0 ? status : 1;
    }
    return status;
  }

 private:
  uint32_t errors_in(const std::string& path) {
    const MemoryMap shared(sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                           -1);
    auto& progress = *reinterpret_cast<Progress*>(shared.data());
    const pid_t child = fork();
    if (child == 0) {
      [&]() noexcept { Checker(registry_, progress).check_file(path); }();
      progress.finished = true;
      _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
      throw os_error("cannot run the check");
    }
    if (progress.finished) {
      return progress.errors;
    }
    std::string fate = "exited";
    if (WIFSIGNALED(status)) {
      fate = WTERMSIG(status) == SIGALRM
                 ? "hung"
                 : fmt::format("crashed ({})", sigdescr_np(WTERMSIG(status)));
    }
    print(fmt::format("error: it {} while {}\n", fate, printable(progress.step)));
    return progress.errors + 1;
  }

  Registry& registry_;
};

const bool registered = register_command<Check>(
    "plugins check", "FILE...", "Load and try a plugin, and say what is wrong with it");

}  // namespace
}  // namespace phost
