// Hands events to an export plugin.
#pragma once

#include <exception>
#include <memory>
#include <unordered_map>

#include "pipeline/packed_event.hpp"
#include "profile/event_traits.hpp"
#include "profile/sample_filter.hpp"
#include "syscalls/call_printer.hpp"
#include "text/buffered_output.hpp"
#include "views/export_tables.hpp"

namespace phost {

class Exporter : public Sink, private phost_export_output {
 public:
  Exporter(Registry& registry, const phost_export& format, const Output& output,
           std::string_view subject, Symbolizer& symbolizer, SampleFilter& filter,
           uint32_t output_flags = 0);

  bool consume(const Event& event) override;
  // In a comparison, after the last event. Passes over all but samples of the types seen so far.
  void add_baseline(const Event& event);
  void finish() override;

  // How many samples and syscalls it has exported.
  [[nodiscard]] uint64_t count() const { return count_; }

 private:
  struct Type {
    const phost_export_type* exported;
    EventTraits traits;
  };

  void add_sample(const Event& event);
  // `exit` is null for a call that never returned.
  void end_syscall(int32_t tid, const Event* exit);
  void add(const Event& source, phost_export_event event);
  void deliver();
  void rethrow_write_failure() const;

  const phost_export& format_;
  SampleFilter& filter_;
  BufferedOutput out_;
  std::exception_ptr write_failure_;
  std::string title_;
  ExportTables tables_;
  std::unordered_map<const phost_event_type*, Type> types_;
  Catalogs catalogs_;
  CallPrinter calls_;
  std::map<int32_t, OwnedEvent> entries_;  // of pending syscalls, by thread
  TextBuffer details_;                     // of the batch, each ended by a NUL
  std::vector<phost_export_event> batch_;
  uint64_t count_ = 0;
  uint64_t last_ns_ = 0;
  std::unique_ptr<void, void (*)(void*)> instance_;
};

}  // namespace phost
