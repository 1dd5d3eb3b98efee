#include "declarations.h"

const char beauty_declarations[] = {
#embed "syscalls.decl"
    , 0};
