// The interactive screen, where there is a terminal for it.
#pragma once

#include <phost/draft/browser.h>

#include <optional>

#include "cli/options.hpp"
#include "plugins/registry.hpp"
#include "text/output.hpp"

namespace phost {

class Browser {
 public:
  explicit Browser(Registry& registry) : registry_(registry) {}

  void define(Options& options) {
    options.flag({0, "stdio"}, "print plain text, also on a terminal", plain_);
    options.action({0, "tui"}, "browse interactively on a terminal (the default)",
                   [this](bool on) { plain_ = !on; });
  }

  // False if the command is to print text instead.
  bool open(const Output& output) {
    try {
      if (!plain_ && output.is_terminal()) {
        screen_.emplace(registry_, PHOST_BROWSER_ID);
      }
    } catch (const Error& failure) {
      registry_.tell(failure.context("printing text instead of browsing").what());
    }
    return is_open();
  }
  void close() { screen_.reset(); }
  [[nodiscard]] bool is_open() const { return screen_.has_value(); }

  // False once the user has left.
  bool turn(phost_outline& outline, uint32_t wait_ms) {
    uint32_t done = 0;
    check((*screen_)->turn, screen_->get(), &outline, wait_ms, &done);
    return done == 0;
  }

 private:
  Registry& registry_;
  bool plain_ = false;
  std::optional<Instance<phost_browser>> screen_;
};

}  // namespace phost
