phost_add_tests(host-values phost-syscalls)
