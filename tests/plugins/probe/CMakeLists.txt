phost_add_tests(probe)
add_dependencies(test-probe phost-plugins)
