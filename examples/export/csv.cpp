// `phost data convert --to csv`: a row for each event, with its innermost function.
#include <phost/cxx/export.hpp>
#include <string>

namespace {

// Names come from the traced program, and a spreadsheet would run one that looks like a formula.
std::string cell(std::string_view text) {
  std::string quoted = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : text) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

class Csv {
 public:
  explicit Csv(phost_export_output& output) : output_(output) {
    phost::write(output_, "time_ns,tid,comm,event,weight,function\r\n");
  }

  void add(const phost_export_event& event) {
    if (phost::is_measurement(event)) {
      phost::write(output_, std::to_string(event.time_ns) + ',' +
                                std::to_string(event.thread->tid) + ',' + cell(event.thread->comm) +
                                ',' + cell(event.type->name) + ',' + std::to_string(event.weight) +
                                ',' + cell(event.stack->site->frames[0].function) + "\r\n");
    }
  }

  void finish() {}

 private:
  phost_export_output& output_;
};

constexpr phost_export table = phost::export_table<Csv>("csv");
constexpr phost_interface provides[] = {{PHOST_EXPORT_ID, "csv", &table}, {}};

}  // namespace

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "export-csv",
    .version = "1.0",
    .summary = "events as rows of a spreadsheet",
    .provides = provides,
    .needs = nullptr,
};
