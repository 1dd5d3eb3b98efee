phost_add_tests(cli-strace)
add_dependencies(test-cli-strace phost phost-plugins)
