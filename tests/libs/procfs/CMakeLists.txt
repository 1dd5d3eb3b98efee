phost_add_tests(procfs procfs)
