phost_add_plugin(arch-x86 arch-kit)

# Zydis 4.0 is for little-endian machines only. Others unwind x86 code by CFI and frame pointers.
if(CMAKE_CXX_BYTE_ORDER STREQUAL BIG_ENDIAN)
  target_compile_definitions(arch-x86 PRIVATE PHOST_DECODES_X86=0)
else()
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_link_libraries(arch-x86 PRIVATE ${ZYDIS_LIBRARY})
  target_compile_definitions(arch-x86 PRIVATE PHOST_DECODES_X86=1)
endif()
