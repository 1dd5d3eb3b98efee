.include "function.s"

begin _start
	.cfi_undefined x30
	bl begin
finish _start

begin call
	mov x8, x4
	svc 0
	ret
finish call

begin crowded
	mov x9, x30
	.cfi_register x30, x9
	mov x10, x29
	.cfi_register x29, x10
	mov x30, 1
	mov x29, 2
	mov x8, 172
	svc 0
	mov x29, x10
	ret x9
finish crowded

.globl restorer
.type restorer, %function
restorer:
	mov x8, 139
	svc 0
	nop
.size restorer, . - restorer
