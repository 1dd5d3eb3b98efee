phost_add_tests(cli-record)
add_dependencies(test-cli-record phost phost-plugins)
