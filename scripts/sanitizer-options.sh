# shellcheck shell=bash
# What the sanitizers are run with. Sourced in the project's folder.
export LSAN_OPTIONS=suppressions=$PWD/tests/fuzz/leaks.txt:print_suppressions=0
# A fork's time grows with the memory in quarantine. LeakSanitizer 14 misjudges the thread-local
# storage of plugins, and now and then crashes on it. No test expects this status.
export ASAN_OPTIONS=quarantine_size_mb=16:intercept_tls_get_addr=0:exitcode=86
export UBSAN_OPTIONS=exitcode=86:print_stacktrace=1
