#include "embedded.hpp"

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "beauty_declarations:\n"
    ".incbin \"" DECLARATIONS
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char beauty_declarations[];

std::string_view phost::beauty::embedded_declarations() { return beauty_declarations; }
