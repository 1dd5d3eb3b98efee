# PHOST_SANITIZE=address builds with ASan and UBSan, and under clang also the fuzzers in tests/fuzz.
set(PHOST_SANITIZE "" CACHE STRING "Build everything with sanitizers: address or thread")

if(PHOST_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set(PHOST_FUZZERS ON)
    # Plugins have their own copies of each type's information, which these two checks compare.
    list(APPEND sanitizers -fsanitize=fuzzer-no-link -fno-sanitize=function,vptr)
  endif()
elseif(PHOST_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
elseif(PHOST_SANITIZE)
  message(FATAL_ERROR "PHOST_SANITIZE is '${PHOST_SANITIZE}'; choose address or thread")
endif()

if(PHOST_SANITIZE)
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # A plugin finds the sanitizer's functions in the program that loads it.
  add_link_options(${sanitizers} -rdynamic)
endif()
