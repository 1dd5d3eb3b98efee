#include "frames.hpp"

#include "inference.hpp"
#include "landmarks.hpp"
#include "registers.hpp"

namespace phost::x86 {
namespace {

using namespace dwarf64;
using namespace dwarf32;

constexpr Mode mode_64 = {8, rsp, rbp,
                          1 << rbx | 1 << rbp | 1 << r12 | 1 << r13 | 1 << r14 | 1 << r15};
constexpr Mode mode_32 = {4, esp, ebp, 1 << ebx | 1 << ebp | 1 << esi | 1 << edi};

template <const Mode& mode>
constexpr phost_frame_model model() {
  return {
      .size = sizeof(phost_frame_model),
      .return_column = mode.word == 8 ? 16 : 8,
      .callee_saved = mode.callee_saved,
      .address_mask = mode.word == 8 ? UINT64_MAX : UINT32_MAX,
      .frame_pointer = mode.fp,
      .record_link = 0,
      .record_return = mode.word,
      .record_cfa = 2 * mode.word,
      .recognize = [](const phost_code_site* site,
                      phost_frame_rule* rule) { recognize(Code(*site, mode), *rule); },
      .infer = [](const phost_code_site* site,
                  phost_frame_rule* rule) { infer(Code(*site, mode), *rule); },
      .follows_call = [](const phost_code_site* site) -> int32_t {
        return PHOST_DECODES_X86 == 0 ||
                       Code(*site, mode).preceding_call().kind == Instruction::call
                   ? 1
                   : 0;
      },
      // rax and eax both have the number 0.
      .is_new_thread = [](const phost_code_site* site,
                          const phost_registers* registers) -> int32_t {
        return (registers->valid & 1) != 0 && registers->value[rax] == 0 &&
               follows_clone(Code(*site, mode));
      },
  };
}

}  // namespace

constinit const phost_frame_model frames_64 = model<mode_64>();
constinit const phost_frame_model frames_32 = model<mode_32>();

}  // namespace phost::x86
