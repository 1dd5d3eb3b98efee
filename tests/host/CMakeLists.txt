phost_add_tests(host phost-core)
