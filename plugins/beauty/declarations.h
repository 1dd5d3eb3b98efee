/* The text of the .decl files in syscalls/, with a NUL after it. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

extern const char beauty_declarations[];

#ifdef __cplusplus
}
#endif
