phost_add_tests(arch-s390x)
add_dependencies(test-arch-s390x arch-s390x unwind-dwarf)
