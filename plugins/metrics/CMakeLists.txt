find_package(Poco REQUIRED COMPONENTS Foundation JSON)
phost_add_plugin(metrics procfs Poco::JSON fmt::fmt)
# Poco 1.11's JSON headers must come before <format>, or clang finds their calls ambiguous.
set_target_properties(metrics PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
