.include "function.s"

begin _start
	.cfi_undefined %r14
	aghi %r15, -160
	brasl %r14, begin
finish _start

begin call
	lgr %r1, %r6
	svc 0
	br %r14
finish call

begin crowded
	ldgr %f2, %r14
	.cfi_register %r14, %f2
	ldgr %f1, %r11
	.cfi_register %r11, %f1
	lghi %r14, 1
	lghi %r11, 2
	svc 20
	lgdr %r11, %f1
	lgdr %r14, %f2
	br %r14
finish crowded

.globl restorer
.type restorer, %function
restorer:
	svc 173
	.word 0
.size restorer, . - restorer
