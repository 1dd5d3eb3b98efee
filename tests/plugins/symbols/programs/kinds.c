/* One function of each kind that a symbol table can hold. */
#include <stdio.h>

__attribute__((noinline)) static int hidden_work(int value) { return puts("work") + value; }

int __internal_name(int value) { return hidden_work(value) + 1; }
int public_name(int value) __attribute__((weak, alias("__internal_name")));
int public_name64(int value) __attribute__((weak, alias("__internal_name")));

int old_convert(int value) { return value + 1; }
int new_convert(int value) { return value + 2; }
#ifdef LIBRARY
__asm__(".symver old_convert, convert@V1");
__asm__(".symver new_convert, convert@@V2");

static int (*choose(void))(int) { return new_convert; }
int chosen(int value) __attribute__((ifunc("choose")));
#endif

/* A function of one instruction, then bytes that belong to none, then one that has no size. */
__asm__(
    ".text\n"
    ".globl sized, unsized\n"
    ".type sized, @function\n"
    "sized: nop\n"
    ".size sized, . - sized\n"
    ".skip 16\n"
    "unsized: .skip 16\n");

int main(int count, char** arguments) { return public_name(count) + (arguments == NULL); }
