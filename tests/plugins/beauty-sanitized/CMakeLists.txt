# The plugin's own sources, compiled into the test with sanitizers.
set(plugin ${PROJECT_SOURCE_DIR}/plugins/beauty)
file(GLOB sources CONFIGURE_DEPENDS ${plugin}/uapi.cpp ${plugin}/*/*.cpp)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

phost_add_tests(beauty-sanitized)
target_sources(test-beauty-sanitized PRIVATE ${sources})
target_include_directories(test-beauty-sanitized PRIVATE ${plugin})
target_compile_definitions(test-beauty-sanitized PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(test-beauty-sanitized PRIVATE ${sanitizers})
target_link_options(test-beauty-sanitized PRIVATE ${sanitizers})
add_dependencies(test-beauty-sanitized arch-x86 arch-s390x arch-arm64)
set_target_properties(test-beauty-sanitized PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
