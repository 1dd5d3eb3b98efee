phost_add_tests(source-ptrace phost-core thread-capture)
# Both sources run the same rules on the same program.
add_dependencies(test-source-ptrace source-ptrace arch-x86 bpf-subject)
