#include "events/event_file.hpp"

#include <fmt/core.h>

#include <procfs/kernel_file.hpp>
#include <procfs/tracefs.hpp>

#include "language/names.hpp"

namespace phost::probe {
namespace {

constexpr auto npos = std::string_view::npos;

const char* file_name(bool of_kernel) { return of_kernel ? "kprobe_events" : "uprobe_events"; }

// "p:GROUP/NAME PATH:0xOFFSET(0xSEMAPHORE) FIELD=FETCH...", or "r16:GROUP/NAME SYMBOL+OFFSET ..."
KeptProbe parse_line(const std::vector<std::string_view>& words, bool of_kernel) {
  std::string_view name = words[0].substr(words[0].find(':') + 1);
  const std::string_view group = procfs::take_until(name, '/');
  const size_t split = words[1].rfind(of_kernel ? "+" : ":0x");
  KeptProbe probe = {std::string(group), std::string(name), words[0][0] == 'r',
                     std::string(words[1].substr(0, split))};
  if (split != npos) {
    probe.offset = procfs::leading_number<uint64_t>(words[1].substr(split + (of_kernel ? 1 : 3)),
                                                    of_kernel ? 10 : 16);
  }
  for (const std::string_view word : std::span(words).subspan(2)) {
    probe.fields.emplace_back(word.substr(0, word.find('=')));
  }
  return probe;
}

// error_log has "[TIME] trace_uprobe: error: REASON" and then "  Command: COMMAND".
Error refusal(const std::string& command, int number) {
  const std::string attempt = fmt::format("the kernel refuses '{}'", command);
  const std::string log = procfs::read_file("error_log", procfs::find_tracefs()).value_or("");
  const size_t end = log.rfind("\n  Command: " + command + "\n");
  constexpr std::string_view mark = "error: ";
  if (const size_t start = end != npos ? log.rfind(mark, end) : npos; start != npos) {
    return bad_probe(attempt + ": " + log.substr(start + mark.size(), end - start - mark.size()));
  }
  return os_error(attempt, number,
                  "check the place and the arguments; the kernel's log may say more");
}

}  // namespace

// Opening with O_TRUNC would delete every probe of the machine.
EventFile::EventFile(bool of_kernel)
    : file_(::openat(procfs::tracefs(), file_name(of_kernel), O_WRONLY | O_APPEND | O_CLOEXEC)) {
  if (!file_ && errno == ENOENT) {
    throw Error(
        PHOST_UNSUPPORTED, fmt::format("this kernel has no {}probes", of_kernel ? 'k' : 'u'),
        fmt::format("use a kernel built with CONFIG_{}PROBE_EVENTS", of_kernel ? 'K' : 'U'));
  }
  if (!file_) {
    throw os_error(fmt::format("cannot open tracefs's {}", file_name(of_kernel)), errno,
                   "run as root");
  }
}

std::vector<KeptProbe> EventFile::list(bool of_kernel) {
  const std::string text =
      procfs::read_file(file_name(of_kernel), procfs::find_tracefs()).value_or("");
  std::vector<KeptProbe> probes;
  for (std::string_view rest = text; !rest.empty();) {
    if (const auto words = words_of(procfs::take_until(rest, '\n')); words.size() >= 2) {
      probes.push_back(parse_line(words, of_kernel));
    }
  }
  return probes;
}

std::vector<std::string> EventFile::add(const Event& event) const {
  std::vector<std::string> refusals;
  for (Event::Probe probe : event.probes) {
    // The syntax has no quoting. The kernel looks the path up once, so a descriptor can stand in.
    Descriptor stand_in;
    if (!event.in_kernel &&
        (probe.anchor.find_first_of(blanks) != npos || probe.anchor.contains('#'))) {
      stand_in = Descriptor(::open(probe.anchor.c_str(), O_PATH | O_CLOEXEC));
      probe.anchor = fmt::format("/proc/self/fd/{}", stand_in.get());
    }
    const std::string command = event.command(probe);
    const int failure = write_all(fd(), command + "\n");
    if (failure != 0 && event.in_kernel && refusals.size() + 1 < event.probes.size()) {
      refusals.emplace_back(refusal(command, failure).what());
    } else if (failure != 0) {
      static_cast<void>(remove(event.group, event.name));
      throw refusal(command, failure);
    }
  }
  return refusals;
}

int EventFile::remove(const std::string& group, const std::string& name, int patience_ms) const {
  const std::string command = fmt::format("-:{}/{}\n", group, name);
  int failure = 0;
  while ((failure = write_all(fd(), command)) == EBUSY && patience_ms-- > 0) {
    ::usleep(1000);
  }
  return failure;
}

}  // namespace phost::probe
