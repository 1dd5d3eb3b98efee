pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf)
find_program(CLANG clang REQUIRED)
find_program(LLVM_STRIP llvm-strip REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin REQUIRED)

if(CMAKE_CXX_BYTE_ORDER STREQUAL BIG_ENDIAN)
  set(bpf_target bpfeb)
else()
  set(bpf_target bpfel)
endif()
# The target's own system headers, for <asm/types.h> and libbpf's.
list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE system_headers)

add_custom_command(OUTPUT programs.skel.inc
  COMMAND ${CLANG} -target ${bpf_target} -O2 -g -ffreestanding -Wall -Wextra -Werror
          -Wno-missing-field-initializers -MD -MF programs.d -MT programs.skel.inc
          -I${PROJECT_SOURCE_DIR}/kernel-api/include ${system_headers}
          -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
          -c ${CMAKE_CURRENT_SOURCE_DIR}/bpf/programs.bpf.c -o programs.debug.o
  COMMAND ${LLVM_STRIP} -g programs.debug.o -o programs.o
  COMMAND ${BPFTOOL} gen skeleton programs.o name phost_bpf > programs.skel.inc
  DEPENDS bpf/programs.bpf.c
  DEPFILE programs.d)

phost_add_plugin(source-bpf PkgConfig::LIBBPF thread-capture)
target_sources(source-bpf PRIVATE programs.skel.inc)
target_include_directories(source-bpf SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
