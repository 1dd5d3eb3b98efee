phost_add_tests(cli-probe)
add_dependencies(test-cli-probe phost phost-plugins)
