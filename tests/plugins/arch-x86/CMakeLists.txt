phost_add_tests(arch-x86)
add_dependencies(test-arch-x86 arch-x86)
