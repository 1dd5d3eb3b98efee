phost_add_tests(unwind-lbr)
add_dependencies(test-unwind-lbr unwind-lbr arch-x86)
