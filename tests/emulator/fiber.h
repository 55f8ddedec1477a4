/* A stack to run on. swapcontext() would spend a system call on every switch. */
#pragma once

#include <cstddef>

#if __has_include(<sanitizer/common_interface_defs.h>)
#include <sanitizer/common_interface_defs.h>
#endif

/* Pushes the registers that a call preserves, changes stacks, and pops them. */
extern "C" void switch_stacks(void **from, void *to) asm("nds_switch_stacks");

#if defined(__x86_64__)
constexpr int SAVED_WORDS = 8, RETURN_WORD = 6;
asm(R"(
    .text
nds_switch_stacks:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    ret
)");
#elif defined(__aarch64__)
constexpr int SAVED_WORDS = 20, RETURN_WORD = 1;
asm(R"(
    .text
    .balign 4
    .macro each_pair instruction
    \instruction x29, x30, [sp]
    \instruction x19, x20, [sp, 16]
    \instruction x21, x22, [sp, 32]
    \instruction x23, x24, [sp, 48]
    \instruction x25, x26, [sp, 64]
    \instruction x27, x28, [sp, 80]
    \instruction d8, d9, [sp, 96]
    \instruction d10, d11, [sp, 112]
    \instruction d12, d13, [sp, 128]
    \instruction d14, d15, [sp, 144]
    .endm
nds_switch_stacks:
    sub sp, sp, 160
    each_pair stp
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    each_pair ldp
    add sp, sp, 160
    ret
)");
#else
#error "the emulator needs x86-64 or 64-bit Arm"
#endif

struct Fiber {
    /* `entry` calls arrive() first, and never returns. */
    void start(void **stack, size_t words, void (*entry)()) {
        bottom = stack, bytes = words * sizeof *stack;
        top = stack + words - SAVED_WORDS;
        stack[words - SAVED_WORDS + RETURN_WORD] = reinterpret_cast<void *>(entry);
    }

    /* Returns when `other` switches back. */
    void switch_to(Fiber &other) {
#ifdef __SANITIZE_ADDRESS__
        __sanitizer_start_switch_fiber(&fake_stack, other.bottom, other.bytes);
#endif
        switch_stacks(&top, other.top);
        arrive(other);
    }

    void arrive([[maybe_unused]] Fiber &from) {
#ifdef __SANITIZE_ADDRESS__
        __sanitizer_finish_switch_fiber(fake_stack, &from.bottom, &from.bytes);
#endif
    }

    void *top = nullptr, *fake_stack = nullptr;
    const void *bottom = nullptr;
    size_t bytes = 0;
};
