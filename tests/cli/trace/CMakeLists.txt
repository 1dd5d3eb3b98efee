phost_add_tests(cli-trace)
add_dependencies(test-cli-trace phost phost-plugins)
