#include "cli/command.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

class Version : public Command {
 public:
  explicit Version(Registry& /*registry*/) {}

  void define(Options& /*options*/) override {}

  int run(const Words& words) override {
    require_no_words(words);
    print("phost version " PHOST_VERSION "\n");
    return 0;
  }
};

const bool registered = register_command<Version>("version", "", "Show phost's version");

}  // namespace
}  // namespace phost
