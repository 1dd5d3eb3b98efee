// Exceptions on either side of the ABI, and statuses across it.
#pragma once

#include <phost/error.h>

#include <cerrno>
#include <exception>
#include <string>
#include <system_error>
#include <utility>

namespace phost {

// A set-up failure. what() gives its causes from the outermost to the deepest.
class Error : public std::exception {
 public:
  Error(phost_status status, std::string cause, std::string remedy = {})
      : status_(status), causes_(std::move(cause)), remedy_(std::move(remedy)) {}

  // Says what was being attempted: `throw error.context("cannot load x")`.
  [[nodiscard]] Error context(const std::string& attempt) const {
    return {status_, attempt + ": " + causes_, remedy_};
  }
  [[nodiscard]] Error with_remedy(std::string remedy) const {
    return {status_, causes_, std::move(remedy)};
  }

  [[nodiscard]] const char* what() const noexcept override { return causes_.c_str(); }
  [[nodiscard]] phost_status status() const { return status_; }
  [[nodiscard]] const std::string& remedy() const { return remedy_; }

 private:
  phost_status status_;
  std::string causes_;
  std::string remedy_;
};

// The failure of a system call.
inline Error os_error(const std::string& attempt, int number = errno, std::string remedy = {}) {
  phost_status status = PHOST_FAILED;
  if (number == EPERM || number == EACCES) {
    status = PHOST_NOT_PERMITTED;
  } else if (number == ENOSYS || number == EOPNOTSUPP) {
    status = PHOST_UNSUPPORTED;
  } else if (number == ENOENT || number == ESRCH || number == EISDIR || number == ENOTDIR) {
    status = PHOST_BAD_INPUT;
  }
  return {status, attempt + ": " + std::generic_category().message(number), std::move(remedy)};
}

// Runs the body of an ABI function, and turns what it throws into a status.
template <class Body>
phost_status guard(phost_error* error, Body&& body) noexcept {
  try {
    std::forward<Body>(body)();
    return PHOST_OK;
  } catch (const Error& failure) {
    error->add_cause(error, failure.what());
    if (!failure.remedy().empty()) {
      error->set_remedy(error, failure.remedy().c_str());
    }
    return failure.status();
  } catch (const std::exception& failure) {
    error->add_cause(error, failure.what());
    return PHOST_FAILED;
  }
}

// Calls an ABI function, passing an error after the given arguments, and throws if it fails.
template <class Function, class... Arguments>
void check(Function function, Arguments... arguments) {
  struct Collector : phost_error {
    std::string causes;
    std::string remedy;
  } collector{};
  collector.size = sizeof(phost_error);
  collector.add_cause = [](phost_error* self, const char* cause) {
    std::string& causes = static_cast<Collector*>(self)->causes;
    causes = causes.empty() ? cause : cause + (": " + causes);
  };
  collector.set_remedy = [](phost_error* self, const char* remedy) {
    static_cast<Collector*>(self)->remedy = remedy;
  };
  if (const phost_status status = function(arguments..., &collector); status != PHOST_OK) {
    throw Error(status, std::move(collector.causes), std::move(collector.remedy));
  }
}

}  // namespace phost
