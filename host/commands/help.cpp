#include "cli/command.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

class Help : public Command {
 public:
  explicit Help(Registry& registry) : registry_(registry) {}

  void define(Options& /*options*/) override {}

  int run(const Words& words) override {
    Words rest = words;
    print(rest.empty() ? general_help() : command_help(take_command(rest), registry_));
    return 0;
  }

 private:
  Registry& registry_;
};

const bool registered =
    register_command<Help>("help", "[COMMAND]", "List the commands, or one command's options");

}  // namespace
}  // namespace phost
