phost_add_tests(beauty phost-syscalls)
add_dependencies(test-beauty beauty arch-x86 arch-s390x)
