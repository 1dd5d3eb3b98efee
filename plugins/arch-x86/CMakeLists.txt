find_library(ZYDIS_LIBRARY Zydis REQUIRED)
phost_add_plugin(arch-x86 ${ZYDIS_LIBRARY})
