/* MPI_X and PMPI_X, as jumps through rt_targets. A jump leaves the arguments and the return
 * address alone, so the stubs suit any MPI's types. Every target starts as first_call, which
 * finds the stub's entry number in a scratch register. */

#if defined(__x86_64__)

.macro jump entry
    endbr64
    movl $(\entry), %r11d
    jmp *rt_targets + 8 * (\entry)(%rip)
.endm

    .text
    .type first_call, %function
first_call:
    .cfi_startproc
    endbr64
    /* No MPI call takes floating-point arguments. %rax counts those of a variadic call. */
.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    pushq %\register
    .cfi_adjust_cfa_offset 8
.endr
    movl %r11d, %edi
    movq 56(%rsp), %rsi
    call rt_front_resolve
    movq %rax, %r11
.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    popq %\register
    .cfi_adjust_cfa_offset -8
.endr
    jmp *%r11
    .cfi_endproc

#elif defined(__aarch64__)

.macro jump entry
    hint #34 /* bti c */
    mov w17, #(\entry)
    adrp x16, rt_targets + 8 * (\entry)
    add x16, x16, :lo12:rt_targets + 8 * (\entry)
    ldar x16, [x16] /* Acquires what rt_front_resolve released. */
    br x16
.endm

    .text
    .p2align 2
    .type first_call, %function
first_call:
    .cfi_startproc
    hint #34
    stp x29, x30, [sp, #-80]!
    .cfi_def_cfa_offset 80
    .cfi_offset 29, -80
    .cfi_offset 30, -72
    mov x29, sp
    stp x0, x1, [sp, #16]
    stp x2, x3, [sp, #32]
    stp x4, x5, [sp, #48]
    stp x6, x7, [sp, #64]
    mov w0, w17
    mov x1, x30
    bl rt_front_resolve
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldp x2, x3, [sp, #32]
    ldp x4, x5, [sp, #48]
    ldp x6, x7, [sp, #64]
    ldp x29, x30, [sp], #80
    .cfi_def_cfa_offset 0
    .cfi_restore 29
    .cfi_restore 30
    br x16
    .cfi_endproc

#else
#error "ringtrace runs on x86-64 and Arm64"
#endif
    .size first_call, . - first_call

.macro stub name, entry
    .globl \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
    jump \entry
    .cfi_endproc
    .size \name, . - \name
.endm

/* glibc binds a program's unversioned calls to a non-default symbol of the first version, while
 * dlsym and the static linker pass over it. So a probe finds only what the real MPI has. */
.macro export name, entry, visible
.if \visible
    stub \name, \entry
.else
    stub rt_stub_\name, \entry
    .symver rt_stub_\name, \name@RINGTRACE_MPI
.endif
.endm

#define RT_SYMBOL(id, name, visible, pmpi_visible) \
    export name, (2*id), visible; export P##name, (2*id+1), pmpi_visible; .set entries, 2*id+2
#include "front/symbols.def"

    .data
    .p2align 3
    .globl rt_targets
    .hidden rt_targets
rt_targets:
.rept entries
    .quad first_call
.endr

    .section .note.GNU-stack, "", %progbits
