pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf)
find_program(CLANG clang-22 REQUIRED)
find_program(LLVM_STRIP llvm-strip-22 REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin REQUIRED)

# phost_add_bpf_programs(TARGET STEM SKELETON): compiles bpf/STEM.bpf.c into STEM.skel.inc, which
# defines struct SKELETON.
function(phost_add_bpf_programs target stem skeleton)
  if(CMAKE_CXX_BYTE_ORDER STREQUAL BIG_ENDIAN)
    set(bpf_target bpfeb)
  else()
    set(bpf_target bpfel)
  endif()
  # The target's own system headers, for <asm/types.h> and libbpf's.
  list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE system_headers)

  add_custom_command(OUTPUT ${stem}.skel.inc
    COMMAND ${CLANG} -target ${bpf_target} -std=gnu23 -O2 -g -ffreestanding -Wall -Wextra -Werror
            -Wno-missing-field-initializers -MD -MF ${stem}.d -MT ${stem}.skel.inc
            -I${PROJECT_SOURCE_DIR}/kernel-api/include -I${PROJECT_SOURCE_DIR}/libs ${system_headers}
            -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
            -c ${CMAKE_CURRENT_SOURCE_DIR}/bpf/${stem}.bpf.c -o ${stem}.debug.o
    COMMAND ${LLVM_STRIP} -g ${stem}.debug.o -o ${stem}.o
    COMMAND ${BPFTOOL} gen skeleton ${stem}.o name ${skeleton} > ${stem}.skel.inc
    DEPENDS bpf/${stem}.bpf.c
    DEPFILE ${stem}.d)

  target_sources(${target} PRIVATE ${stem}.skel.inc)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE PkgConfig::LIBBPF)
endfunction()
