phost_add_tests(arch-arm64)
add_dependencies(test-arch-arm64 arch-arm64 unwind-dwarf unwind-fp)
