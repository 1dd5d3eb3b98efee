phost_add_tests(cli-sdk)
add_dependencies(test-cli-sdk phost phost-plugins)
