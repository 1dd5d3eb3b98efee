phost_add_tests(cli-files)
add_dependencies(test-cli-files phost phost-plugins)
