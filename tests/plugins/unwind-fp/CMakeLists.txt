phost_add_tests(unwind-fp)
add_dependencies(test-unwind-fp unwind-fp arch-x86)
