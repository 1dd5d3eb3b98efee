#include <Poco/String.h>
#include <fmt/core.h>

#include "commands/help/manual.hpp"

namespace phost {
namespace {

// Text that roff shows as it is, even at the start of a line.
std::string roff(const std::string& text) {
  return "\\&" + Poco::replace(Poco::replace(text, "\\", "\\e"), "-", "\\-");
}

std::string heading(const std::string& page, const std::string& summary, const std::string& command,
                    const std::string& usage) {
  return fmt::format(
      ".TH {} 1 \"\" \"phost {}\" \"phost manual\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n"
      ".SH SYNOPSIS\n\\fB{}\\fR {}\n",
      Poco::toUpper(page), PHOST_VERSION, page, roff(summary), roff(command), roff(usage));
}

std::string option_list(const std::vector<ManualOption>& options) {
  std::string text;
  for (const ManualOption& option : options) {
    text += ".TP\n";
    if (option.letter != 0) {
      text += fmt::format("\\fB\\-{}\\fR, ", option.letter);
    }
    text += fmt::format("\\fB\\-\\-{}\\fR", roff(option.word));
    if (!option.argument.empty()) {
      const std::string value = fmt::format("=\\fI{}\\fR", roff(option.argument));
      text += option.optional ? "[" + value + "]" : value;
    }
    text += fmt::format("\n{}\n", roff(option.help));
  }
  return text;
}

constexpr const char* description = R"(.SH DESCRIPTION
phost traces syscalls, tracepoints and probes with whole stacks, and samples programs.
Its commands, options, event syntax and recordings are those of
.BR perf (1).
Architectures, unwinders, sources of events, syscall decoders and export formats are plugins.
.PP
Options end at the first word that is not one, or at \fB\-\-\fR.
A long option may be abbreviated, and \fB\-\-no\-\fIflag\fR undoes \fB\-\-\fIflag\fR.
)";

constexpr const char* closing = R"(.TP
\fB\-v\fR, \fB\-\-version\fR
show phost's version
.SH EXIT STATUS
That of the workload, or 128 plus the signal that ended it.
127 if it was not found, 126 if it could not be run, and 1 if phost itself failed.
.SH ENVIRONMENT
.TP
.B PHOST_PLUGIN_PATH
Further folders of plugins, separated by colons. It is ignored when phost has any privilege.
.TP
.B PHOST_CONFIG
The only configuration file to read.
.TP
.B DEBUGINFOD_URLS
Servers to ask for debug information.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I lib/phost/plugins
The plugins, beside the folder that holds the program.
.TP
.I ~/.phostconfig
The user's settings.
.TP
.I ~/.debug
The cache of binaries that recordings refer to, shared with perf.
.TP
.I share/doc/phost
The full manual.
.SH EXAMPLES
.EX
phost \-\-plugin unwind\-dwarf trace ls
phost record \-g make && phost report
.EE
.SH SEE ALSO
.BR perf (1),
.BR strace (1)
)";

}  // namespace

std::string page_name(const ManualEntry& entry) {
  return "phost-" + Poco::replace(entry.name, " ", "-");
}

std::string general_man_page(const Manual& manual) {
  std::string text = heading("phost", "trace and profile Linux programs", "phost",
                             "[--plugin NAME|PATH]... COMMAND [OPTIONS] [--] [WORKLOAD ARGS...]");
  text += std::string(description) + ".SH COMMANDS\n";
  for (const ManualEntry& entry : manual) {
    text += fmt::format(".TP\n.B {}\n{}; see\n.BR {} (1).\n", roff(entry.name), roff(entry.summary),
                        roff(page_name(entry)));
  }
  return text + ".SH OPTIONS\n" + option_list(common_options) + closing;
}

std::string man_page(const Manual& manual, const ManualEntry& entry) {
  std::string text = heading(page_name(entry), entry.summary, "phost " + entry.name, entry.usage);
  text += ".SH OPTIONS\n" + option_list(entry.options) + option_list(common_options);
  text += ".SH SEE ALSO\n";
  for (const ManualEntry& other : manual) {
    if (other.name.starts_with(entry.name + " ") || entry.name.starts_with(other.name + " ")) {
      text += fmt::format(".BR {} (1),\n", roff(page_name(other)));
    }
  }
  return text + ".BR phost (1)\n";
}

}  // namespace phost
