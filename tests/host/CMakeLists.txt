phost_add_tests(host phost-core)
target_sources(test-host PRIVATE ${PROJECT_SOURCE_DIR}/host/commands/record/off_cpu.cpp)
