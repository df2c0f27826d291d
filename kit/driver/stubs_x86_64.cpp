// A jump stub for each function of the driver API, which stands in for -lcuda.
// A stub jumps through its slot. The slot leads to sealed_driver_first_call until it is bound.
// Each has its own sections, so the linker drops those that nothing calls.

asm(R"(
  .pushsection .text.sealed_driver_first_call, "ax", @progbits
sealed_driver_first_call:
  .cfi_startproc
  .irp register, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  sub $136, %rsp
  .cfi_adjust_cfa_offset 136
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\index, 16 * \index(%rsp)
  .endr
  mov %r11, %rdi
  call sealed_driver_bind
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movaps 16 * \index(%rsp), %xmm\index
  .endr
  add $136, %rsp
  .cfi_adjust_cfa_offset -136
  .irp register, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%rax
  .cfi_endproc
  .popsection

.macro lazy_stub name
  .pushsection .data.\name, "aw", @progbits
  .balign 8
1:.quad sealed_driver_first_call, 2f
2:.asciz "\name"
  .popsection
  .pushsection .text.\name, "ax", @progbits
  .weak \name
  .hidden \name
  .type \name, @function
\name:
  lea 1b(%rip), %r11
  jmp *(%r11)
  .popsection
.endm
)");

#define CUSEAL_DRIVER_FUNCTION(name) asm("lazy_stub " #name);
#include "driver_functions.inc"
