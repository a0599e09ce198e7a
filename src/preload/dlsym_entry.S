/* The preload's dlsym.
 *
 * glibc answers RTLD_NEXT and RTLD_DEFAULT for the object that holds dlsym's return address, so the
 * real one must be entered by a jump, with the program's return address in place. No compiler that
 * builds this project promises that of a call, hence assembly.
 *
 * pc_preload_choose_dlsym(handle, name, return address) says where to jump. */
#if defined(__x86_64__)
#include <cet.h>
#endif

        .text
        .globl  dlsym
        .type   dlsym, %function
        .p2align 4
dlsym:
        .cfi_startproc
#if defined(__x86_64__)
        _CET_ENDBR
        mov     (%rsp), %rdx
        sub     $24, %rsp
        .cfi_adjust_cfa_offset 24
        mov     %rdi, (%rsp)
        mov     %rsi, 8(%rsp)
        call    pc_preload_choose_dlsym
        mov     (%rsp), %rdi
        mov     8(%rsp), %rsi
        add     $24, %rsp
        .cfi_adjust_cfa_offset -24
        jmp     *%rax
#elif defined(__aarch64__)
        hint    34 /* bti c */
        stp     x29, x30, [sp, #-32]!
        .cfi_adjust_cfa_offset 32
        .cfi_rel_offset x29, 0
        .cfi_rel_offset x30, 8
        mov     x29, sp
        stp     x0, x1, [sp, #16]
        mov     x2, x30
        bl      pc_preload_choose_dlsym
        mov     x16, x0
        ldp     x0, x1, [sp, #16]
        ldp     x29, x30, [sp], #32
        .cfi_adjust_cfa_offset -32
        .cfi_restore x29
        .cfi_restore x30
        br      x16
#endif
        .cfi_endproc
        .size   dlsym, . - dlsym

        .section .note.GNU-stack, "", %progbits
