#include "libunwind_engine.hpp"

#include <dwarf.h>
#include <libunwind.h>
#include <sys/utsname.h>

#include <phost/cxx/arch.hpp>

// libunwind exports this for its own ptrace and core-file libraries, but no header declares it.
extern "C" int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*,
                                                  unw_proc_info_t*, int, void*);

namespace phost::unwind {
namespace {

// What libunwind's callbacks may see during one step.
struct View {
  const StackCopy& stack;
  const Registers& registers;
  ObjectCode& code;
  uint64_t instruction;
  uint64_t bias;  // a mapped address minus the linked one
  bool has_link_register;
  unw_dyn_info_t table{};
  bool missed_memory = false;
};

bool find_search_table(View& view, const phost_mapping& mapping) {
  const auto& segments = view.code.file()->segments();
  const auto segment = std::ranges::find(segments, PT_GNU_EH_FRAME, &GElf_Phdr::p_type);
  constexpr uint8_t encodings[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
  uint8_t header[12];
  if (segment == segments.end() || view.code.read(segment->p_offset, header) != sizeof header ||
      std::memcmp(header, encodings, sizeof encodings) != 0) {
    return false;
  }
  const uint64_t entries = Reader(header).at(8).u32();
  view.table.start_ip = mapping.start;
  view.table.end_ip = mapping.end;
  view.table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  view.table.u.rti = {.segbase = view.bias + segment->p_vaddr,
                      .table_len = entries * 2 * sizeof(int32_t) / sizeof(unw_word_t),
                      .table_data = view.bias + segment->p_vaddr + sizeof header};
  return true;
}

int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t* info,
                   int need_unwind_info, void* argument) {
  View& view = *static_cast<View*>(argument);
  const int status = address != view.instruction
                         ? -UNW_EINVAL
                         : UNW_OBJ(dwarf_search_unwind_table)(space, address, &view.table, info,
                                                              need_unwind_info, argument);
  // On hearing that there is no information, libunwind would start to guess.
  return status == -UNW_ENOINFO ? -UNW_EINVAL : status;
}

int read_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write,
                void* argument) {
  View& view = *static_cast<View*>(argument);
  if (write != 0) {
    return -UNW_EINVAL;
  }
  if (const std::optional<uint64_t> word = view.stack.word(address)) {
    *value = *word;
    return 0;
  }
  // It reads whole words, and the first or last may lie partly outside a segment.
  for (const unsigned skew : {size_t{0}, sizeof *value - 1}) {
    if (const std::optional<uint64_t> offset =
            view.code.file()->offset_of(address + skew - view.bias)) {
      *value = 0;
      view.code.read(*offset - skew, {reinterpret_cast<uint8_t*>(value), sizeof *value});
      return 0;
    }
  }
  view.missed_memory = true;
  return -UNW_EINVAL;
}

// libunwind numbers the general registers as DWARF does.
int read_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int write,
                  void* argument) {
  const View& view = *static_cast<View*>(argument);
  // UNW_REG_IP can name a link register. The program counter then follows the general registers.
  const bool is_pc = number == (view.has_link_register ? PHOST_MAX_REGISTERS : int{UNW_REG_IP});
  if (write != 0 || (!is_pc && !view.registers.has(number))) {
    return -UNW_EBADREG;
  }
  *value = is_pc ? view.instruction : view.registers.value[number];
  return 0;
}

class LibunwindEngine : public Engine {
 public:
  explicit LibunwindEngine(const phost_abi* native) : native_(native) {
    unw_accessors_t accessors{};
    accessors.find_proc_info = find_procedure;
    accessors.put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {};
    accessors.get_dyn_info_list_addr = [](auto...) -> int { return -UNW_ENOINFO; };
    accessors.access_mem = read_memory;
    accessors.access_reg = read_register;
    accessors.access_fpreg = [](auto...) -> int { return -UNW_EBADREG; };
    space_.reset(unw_create_addr_space(&accessors, 0));
    if (!space_) {
      throw Error(PHOST_FAILED, "libunwind cannot create an address space");
    }
    unw_set_caching_policy(space_.get(), UNW_CACHE_GLOBAL);
  }

  std::optional<uint32_t> step(const phost_unwind_job& job, const Place& place,
                               const StackCopy& stack, Registers& registers) override {
    if (job.abi != native_ || !registers.has(native_->stack_pointer)) {
      return std::nullopt;
    }
    // Its cache is keyed by address alone.
    if (std::exchange(generation_, job.space->generation) != job.space->generation) {
      unw_flush_cache(space_.get(), 0, 0);
    }
    // Each step starts a cursor afresh, which takes its address for an exact one.
    const uint64_t back = place.is_return ? 1 : 0;
    ObjectCode& code = place.object->code();
    const uint64_t linked = code.file()->address_of(place.offset() - back).value_or(0);
    const Registers callee = registers;
    View view{stack,
              callee,
              code,
              place.address - back,
              place.address - back - linked,
              native_->frames->link_register != 0};
    if (!find_search_table(view, *place.mapping)) {
      return std::nullopt;
    }
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, space_.get(), &view) < 0 || unw_step(&cursor) <= 0) {
      return view.missed_memory ? PHOST_STACK_COPY_TOO_SHORT : PHOST_STACK_BAD_FRAME;
    }
    const auto fetch = [&](unw_regnum_t number) -> std::optional<uint64_t> {
      unw_word_t value = 0;
      return unw_get_reg(&cursor, number, &value) == 0 ? std::optional(value) : std::nullopt;
    };
    const phost_frame_model& model = *native_->frames;
    registers.valid &= ~bit(model.return_column);
    for (int number = 0; number < PHOST_MAX_REGISTERS; ++number) {
      if ((model.callee_saved & bit(number)) != 0 || (place.rule->signal && number < UNW_REG_IP)) {
        // An epilogue has already popped what lies below the copy.
        if (const std::optional<uint64_t> value = fetch(number); value || place.is_return) {
          registers.set(number, value);
        }
      }
    }
    registers.set(native_->stack_pointer, fetch(UNW_REG_SP));
    registers.set(pc_number, fetch(UNW_REG_IP));
    return PHOST_STACK_NONE;
  }

 private:
  const phost_abi* native_;
  std::unique_ptr<unw_addr_space, decltype(&unw_destroy_addr_space)> space_{nullptr,
                                                                            unw_destroy_addr_space};
  uint64_t generation_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_libunwind_engine(const phost_host& host) {
  utsname system{};
  uname(&system);
  return std::make_unique<LibunwindEngine>(abi_of_machine(host, system.machine));
}

}  // namespace phost::unwind
