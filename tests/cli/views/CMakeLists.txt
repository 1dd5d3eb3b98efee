phost_add_tests(cli-views)
add_dependencies(test-cli-views phost phost-plugins)
