phost_add_tests(cli-stat)
add_dependencies(test-cli-stat phost phost-plugins)
