.macro begin name
.globl \name
.type \name, %function
\name:
.cfi_startproc
.endm

.macro finish name
.cfi_endproc
.size \name, . - \name
.endm
