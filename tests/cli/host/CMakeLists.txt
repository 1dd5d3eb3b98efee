phost_add_tests(cli-host)
add_dependencies(test-cli-host phost phost-plugins)
