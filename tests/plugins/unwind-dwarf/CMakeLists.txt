phost_add_tests(unwind-dwarf)
add_dependencies(test-unwind-dwarf unwind-dwarf arch-x86)
