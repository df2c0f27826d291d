// The stubs of stubs_x86_64.cpp, for Arm. A call may overwrite x16 and x17, so they carry the slot.
// `hint 34` lets a processor that checks indirect branches land there.

asm(R"(
  .pushsection .text.sealed_driver_first_call, "ax", @progbits
  .balign 4
sealed_driver_first_call:
  .cfi_startproc
  hint 34
  stp x29, x30, [sp, -160]!
  .cfi_def_cfa_offset 160
  .cfi_offset x29, -160
  .cfi_offset x30, -152
  mov x29, sp
  stp x0, x1, [sp, 16]
  stp x2, x3, [sp, 32]
  stp x4, x5, [sp, 48]
  stp x6, x7, [sp, 64]
  stp d0, d1, [sp, 80]
  stp d2, d3, [sp, 96]
  stp d4, d5, [sp, 112]
  stp d6, d7, [sp, 128]
  str x8, [sp, 144]
  mov x0, x17
  bl sealed_driver_bind
  mov x16, x0
  ldp x0, x1, [sp, 16]
  ldp x2, x3, [sp, 32]
  ldp x4, x5, [sp, 48]
  ldp x6, x7, [sp, 64]
  ldp d0, d1, [sp, 80]
  ldp d2, d3, [sp, 96]
  ldp d4, d5, [sp, 112]
  ldp d6, d7, [sp, 128]
  ldr x8, [sp, 144]
  ldp x29, x30, [sp], 160
  .cfi_restore x29
  .cfi_restore x30
  .cfi_def_cfa_offset 0
  br x16
  .cfi_endproc
  .popsection

.macro lazy_stub name
  .pushsection .data.\name, "aw", @progbits
  .balign 8
1:.quad sealed_driver_first_call, 2f
2:.asciz "\name"
  .popsection
  .pushsection .text.\name, "ax", @progbits
  .balign 4
  .weak \name
  .hidden \name
  .type \name, @function
\name:
  hint 34
  adrp x17, 1b
  add x17, x17, :lo12:1b
  ldar x16, [x17]
  br x16
  .popsection
.endm
)");

#define CUSEAL_DRIVER_FUNCTION(name) asm("lazy_stub " #name);
#include "driver_functions.inc"
