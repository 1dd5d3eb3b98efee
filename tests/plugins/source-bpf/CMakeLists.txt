phost_add_subject(bpf-subject programs/subject.c)

phost_add_tests(source-bpf phost-core)
add_dependencies(test-source-bpf source-bpf arch-x86 bpf-subject)
set(plugin ${PROJECT_SOURCE_DIR}/plugins/source-bpf)
target_sources(test-source-bpf PRIVATE ${plugin}/stack_pieces.cpp)
target_include_directories(test-source-bpf PRIVATE ${plugin})
