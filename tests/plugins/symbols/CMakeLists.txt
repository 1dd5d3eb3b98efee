phost_add_tests(symbols elf-object)
add_dependencies(test-symbols symbolize probe)
