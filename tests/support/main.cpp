// Catch2 2 puts main here. Version 3 has it in a library.
#define CATCH_CONFIG_MAIN
#include "support/test.hpp"
