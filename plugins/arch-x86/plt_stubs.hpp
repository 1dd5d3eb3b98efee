// The PLT stubs that bfd, gold, lld and mold write.
#pragma once

#include <phost/base.h>

namespace phost::x86 {

uint32_t read_plt_stub_64(phost_bytes code, uint64_t address, uint64_t got, uint64_t* slot);
uint32_t read_plt_stub_32(phost_bytes code, uint64_t address, uint64_t got, uint64_t* slot);

}  // namespace phost::x86
