// Fills a profile from a pipeline.
#pragma once

#include <functional>

#include "profile/profile.hpp"

namespace phost {

class ProfileSink : public Sink {
 public:
  // `show` runs at the end, which a recording that is cut short also reaches.
  ProfileSink(Profile& profile, std::function<void()> show)
      : profile_(profile), show_(std::move(show)) {}

  bool consume(const Event& event) override {
    profile_.add(event);
    return true;
  }
  void finish() override { show_(); }

 private:
  Profile& profile_;
  std::function<void()> show_;
};

}  // namespace phost
