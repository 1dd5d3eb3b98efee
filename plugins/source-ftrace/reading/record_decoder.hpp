// From the kernel's records to events.
#pragma once

#include <phost/draft/event.h>
#include <phost/draft/function_tracer.h>
#include <phost/stack.h>

#include <array>
#include <phost/cxx/reader.hpp>
#include <unordered_map>
#include <vector>

#include "control/folder.hpp"

struct tep_handle;

namespace phost::ftrace {

// An event with all that it points to.
struct Slot {
  phost_event event;
  phost_sample sample;
  phost_function_record record;
  phost_lost lost;
  phost_stack_sample stack;
  std::vector<uint64_t> chain;
};

// The layout of records differs between kernels, so it is taken from their format files.
class RecordDecoder {
 public:
  RecordDecoder(const Folder& top, const phost_event_type& type);

  // Fills in all of a slot but the time and the processor. Returns false for a record that is no
  // function's. Records come in order of time.
  bool decode(Bytes record, Slot& slot);
  // Notes a thread's name while it is sure to be alive.
  void meet(int32_t tid) { name_of(tid); }
  // For after a gap, which may have held changes of names.
  void doubt_names() { ++epoch_; }

 private:
  struct Field {
    uint32_t offset = 0;
    uint32_t size = 0;  // 0 if the record has no such field
  };
  struct Layout {
    int32_t id = -1;
    std::array<Field, 4> fields;
  };
  struct Name {
    std::array<char, sizeof(phost_event::comm)> text;
    uint64_t epoch;
  };

  static Layout read_layout(tep_handle* parser, const Folder& top, const std::string& event,
                            std::initializer_list<const char*> fields);
  [[gnu::always_inline]] static uint64_t number(const Reader& record, Field field) {
    return record.at(field.offset).number(field.size);
  }
  const Name& name_of(int32_t tid);
  void set_name(int32_t tid, std::string_view text);

  const phost_event_type& type_;
  uint32_t flags_;
  Layout common_;
  Layout call_;
  Layout stack_;
  Layout entry_;
  Layout return_;
  Layout new_task_;
  Layout rename_;
  std::unordered_map<int32_t, Name> names_;
  uint64_t epoch_ = 1;
};

}  // namespace phost::ftrace
