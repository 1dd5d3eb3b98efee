#include "control/session.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>

#include "procfs/kernel_file.hpp"

namespace phost::ftrace {
namespace {

[[noreturn]] void refuse(const std::string& sign, const std::string& remedy) {
  throw Error(PHOST_UNSUPPORTED, "ftrace is in use: " + sign,
              "wait until that is done" + (remedy.empty() ? "" : ", or in tracefs run " + remedy));
}

void require_tracer(const Folder& top, const std::string& tracer) {
  if (!top.offers(tracer)) {
    throw Error(
        PHOST_UNSUPPORTED, fmt::format("this kernel has no {} tracer", tracer),
        top.offers("function")
            ? "boot one with CONFIG_FUNCTION_GRAPH_TRACER; 'phost ftrace -t function' shows "
              "calls without durations"
            : "boot one with CONFIG_FUNCTION_TRACER and CONFIG_FUNCTION_GRAPH_TRACER");
  }
}

// Making an instance only to find that it lacks the tracer would double the start-up time.
bool instances_may_offer(const std::string& tracer) {
  utsname system{};
  ::uname(&system);
  return tracer != "function_graph" || ::strverscmp(system.release, "6.10") >= 0;
}

// Changing the tracer, the clock or the size would destroy what the buffer holds.
void require_unused(const Folder& top) {
  const Setting idle[] = {{"current_tracer", "nop"},  {"events/enable", "0"},
                          {"set_ftrace_filter", ""},  {"set_ftrace_notrace", ""},
                          {"set_graph_function", ""}, {"set_graph_notrace", ""},
                          {"set_ftrace_pid", ""},     {"set_ftrace_notrace_pid", ""},
                          {"set_event_pid", ""},      {"set_event_notrace_pid", ""}};
  for (const Setting& setting : idle) {
    if (top.get(setting.control).value_or(setting.value) != setting.value) {
      refuse(setting.control + " is set",
             fmt::format("'echo {} > {}'", setting.value, setting.control));
    }
  }
  if (top.get("buffer_size_kb") == "X") {
    refuse("its buffers differ in size", "'echo 1408 > buffer_size_kb'");
  }
  for (const std::string& cpu : procfs::list_directory("per_cpu", top.fd())) {
    if (!top.read("per_cpu/" + cpu + "/stats").starts_with("entries: 0\n")) {
      refuse("its buffer holds a trace", "'echo > trace'");
    }
  }
}

void require_no_instance_with(const Folder& top, const std::string& tracer) {
  for (const std::string& name : procfs::list_directory("instances", top.fd())) {
    if (procfs::read_line("instances/" + name + "/current_tracer", top.fd()) == tracer) {
      refuse(fmt::format("these options would change the trace of the instance {}", name), "");
    }
  }
}

// The settings that would change something. Those that it would overwrite go to `earlier`.
std::vector<Setting> changes(const Folder& folder, const std::vector<Setting>& wanted,
                             std::vector<Setting>* earlier = nullptr) {
  std::vector<Setting> needed;
  for (const Setting& setting : wanted) {
    const std::optional<std::string> now = folder.get(setting.control);
    if (!now && !setting.optional) {
      throw Error(PHOST_UNSUPPORTED, "this kernel's tracefs has no " + setting.control,
                  "boot one with CONFIG_DYNAMIC_FTRACE and CONFIG_STACKTRACE");
    }
    const bool differs =
        now && now != setting.value && std::ranges::count(setting.alternatives, *now) == 0;
    if (differs) {
      needed.push_back(setting);
    }
    // At the end, tracing is switched off.
    if (earlier != nullptr && now && (differs || setting.control == "tracing_on")) {
      earlier->push_back({setting.control, *now});
    }
  }
  return needed;
}

void write_settings(const Folder& folder, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    folder.set(setting.control, setting.value);
  }
}

}  // namespace

Session::Session(const phost_host& host, const Settings& settings)
    : host_(host), top_(Folder::top(host)), journal_(host), tracer_name_(settings.tracer) {
  require_tracer(top_, settings.tracer);
  sweeper_.emplace(top_, journal_);
  const Folder instances(top_.fd(), "instances");
  instances.lock();
  clear_leftovers(top_, journal_);
  try {
    if (!take_instance(settings)) {
      borrow_top(settings);
    }
  } catch (...) {
    release();
    throw;
  }
}

void Session::start() const { tracer_->set("current_tracer", tracer_name_); }

bool Session::take_instance(const Settings& settings) {
  const std::string path = fmt::format("instances/{}{}", instance_prefix, ::getpid());
  if (!instances_may_offer(settings.tracer) || !changes(top_, settings.shared).empty() ||
      ::mkdirat(top_.fd(), path.c_str(), 0700) != 0) {
    return false;
  }
  instance_ = path;
  tracer_.emplace(top_.fd(), path);
  tracer_->lock();
  if (!tracer_->offers(settings.tracer)) {
    remove_instance();
    return false;
  }
  // Newer kernels give an instance its own copy of some of the shared options.
  std::vector<Setting> wanted = settings.shared;
  std::ranges::for_each(wanted, [](Setting& setting) { setting.optional = true; });
  wanted.insert(wanted.end(), settings.own.begin(), settings.own.end());
  write_settings(*tracer_, changes(*tracer_, wanted));
  return true;
}

void Session::borrow_top(const Settings& settings) {
  Folder top(top_.fd(), ".");
  if (!top.try_lock()) {
    refuse("another phost is tracing", "");
  }
  require_unused(top);
  if (!changes(top, settings.shared).empty()) {
    require_no_instance_with(top, settings.tracer);
  }
  std::vector<Setting> wanted = settings.shared;
  wanted.insert(wanted.end(), settings.own.begin(), settings.own.end());
  std::vector<Setting> earlier;
  const std::vector<Setting> needed = changes(top, wanted, &earlier);
  // The tracer comes last, and so is the first to be restored: never does it run unfiltered.
  earlier.push_back({"current_tracer", "nop"});
  journal_.save(settings.tracer, earlier);
  tracer_ = std::move(top);
  write_settings(*tracer_, needed);
}

// The lock goes last, or another run could take the instance for a leftover as it vanishes.
void Session::remove_instance() {
  const std::string path = std::exchange(instance_, "");
  const int number = ::unlinkat(top_.fd(), path.c_str(), AT_REMOVEDIR) == 0 ? 0 : errno;
  const std::optional<Folder> folder = std::exchange(tracer_, std::nullopt);
  if (number != 0) {
    throw os_error(fmt::format("cannot remove {} from tracefs", path), number);
  }
}

void Session::release() {
  try {
    if (!instance_.empty()) {
      // Unhooking its tracer and freeing it take the kernel long, which nobody need wait for.
      tracer_->set("tracing_on", "0");
      sweeper_->leave_behind();
    } else if (tracer_) {
      journal_.restore(*tracer_);
    }
    tracer_.reset();
    instance_.clear();
  } catch (const Error& failure) {
    const std::string message =
        fmt::format("{}; the next 'phost ftrace' tries again to restore ftrace", failure.what());
    host_.note(&host_, message.c_str());
  }
}

}  // namespace phost::ftrace
