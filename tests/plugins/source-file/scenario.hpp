// A made-up run with every kind of event, as the recorder gets it and as a replay should give it.
#pragma once

#include <phost/draft/recorder.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace phost::test {

// fixtures/version-1.data holds the first run as it was then. Add to the others.
class Scenario {
 public:
  enum Kind { unwound, oversized, raw };
  explicit Scenario(Kind kind);

  // With `finish` false the recorder is flushed and closed, as if killed.
  void record(const std::string& path, int level = 0, bool finish = true) const;
  [[nodiscard]] std::vector<std::string> expected() const;

 private:
  struct Step {
    phost_event event;
    std::vector<phost_frame> frames;
    uint32_t end = PHOST_STACK_NONE;
  };

  template <class Value>
  Value& keep(Value value) {
    auto kept = std::make_shared<Value>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }
  template <class Detail>
  Step& add(uint32_t kind, Detail detail);
  Step& add(uint32_t kind);
  phost_event_type& add_type(const char* name, uint32_t kind, uint32_t needs, uint64_t fields = 0);
  void give_chain(Step& step, uint32_t kernel, uint32_t user, uint32_t end, bool guessed = false);
  phost_bytes noise(size_t size);
  phost_bytes captures(std::initializer_list<uint32_t> lengths);
  void add_processes();
  void add_samples();
  void add_syscalls();
  void add_oversized();
  void add_raw();

  Kind kind_;
  const phost_abi* abi_;
  std::vector<phost_sample_request> types_;
  std::deque<Step> steps_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace phost::test
