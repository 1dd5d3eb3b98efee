add_executable(bpf-subject programs/subject.c)
target_compile_definitions(bpf-subject PRIVATE _GNU_SOURCE)
target_link_libraries(bpf-subject PRIVATE Threads::Threads)

phost_add_tests(source-bpf phost-core)
add_dependencies(test-source-bpf source-bpf arch-x86 bpf-subject)
set(plugin ${PROJECT_SOURCE_DIR}/plugins/source-bpf)
target_sources(test-source-bpf PRIVATE ${plugin}/stack_pieces.cpp)
target_include_directories(test-source-bpf PRIVATE ${plugin})
