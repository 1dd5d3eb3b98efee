phost_add_tests(cli-names)
add_dependencies(test-cli-names phost phost-plugins)
