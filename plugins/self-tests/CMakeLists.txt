phost_add_plugin(self-tests procfs fmt::fmt Threads::Threads)

# The tests know these functions' stacks, whatever the build type. Inlined frames need -g.
set_source_files_properties(workloads.cpp PROPERTIES
  COMPILE_OPTIONS "-g;-O2;-fno-optimize-sibling-calls;-fno-omit-frame-pointer;-fno-lto"
  SKIP_PRECOMPILE_HEADERS ON)
