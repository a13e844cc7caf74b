// Interposes dlsym, through which the CUDA runtime finds the driver. A sanitizer's runtime calls dlsym before it is
// initialised, so this file is never instrumented, and its path for other names calls nothing that a sanitizer
// intercepts.
#include "recorder/support/dynamic_linker.hpp"

#include "recorder/support/glibc_versions.hpp"

namespace gpucore::recorder {
namespace {

constinit DlsymFunction *system_dlsym = nullptr, *next_dlsym = nullptr;

}  // namespace

DlsymFunction* get_system_dlsym() {
  DlsymFunction* function = __atomic_load_n(&system_dlsym, __ATOMIC_RELAXED);
  if (function == nullptr) {
    function = reinterpret_cast<DlsymFunction*>(dlvsym(RTLD_NEXT, "dlsym", GPUCORE_GLIBC_BASE_VERSION));
    __atomic_store_n(&system_dlsym, function, __ATOMIC_RELAXED);
  }
  return function;
}

DlsymFunction* get_next_dlsym() {
  DlsymFunction* function = __atomic_load_n(&next_dlsym, __ATOMIC_RELAXED);
  if (function == nullptr) {
    function = reinterpret_cast<DlsymFunction*>(get_system_dlsym()(RTLD_NEXT, "dlsym"));
    __atomic_store_n(&next_dlsym, function, __ATOMIC_RELAXED);
  }
  return function;
}

void* find_hidden_symbol(const char* name, const char* soname) {
  void* symbol = nullptr;
  if (resolve_symbol(symbol, RTLD_NEXT, name)) return symbol;
  if (void* const library = find_loaded_library(soname)) resolve_symbol(symbol, library, name);
  return symbol;
}

extern "C" [[gnu::used]] DlsymFunction* gpucore_select_dlsym(void* handle, const char* name, const void* caller) {
  const bool is_driver_name = handle != RTLD_NEXT && name[0] == 'c' && name[1] == 'u';
  return is_driver_name ? select_driver_dlsym(name, caller) : get_next_dlsym();
}

}  // namespace gpucore::recorder

// dlsym finds the scope of RTLD_NEXT and RTLD_DEFAULT by its return address, so the selected function must be entered
// by a jump. C++ cannot guarantee a tail call.
asm(R"(
  .pushsection .text
  .globl dlsym
  .type dlsym, %function
  .balign 16
dlsym:
  .cfi_startproc
)"
#if defined(__x86_64__)
    R"(
  endbr64
  sub $24, %rsp
  .cfi_adjust_cfa_offset 24
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  mov 24(%rsp), %rdx
  call gpucore_select_dlsym
  mov (%rsp), %rdi
  mov 8(%rsp), %rsi
  add $24, %rsp
  .cfi_adjust_cfa_offset -24
  jmp *%rax
)"
#else
    R"(
  hint #34  // bti c
  stp x29, x30, [sp, #-32]!
  .cfi_adjust_cfa_offset 32
  .cfi_rel_offset x29, 0
  .cfi_rel_offset x30, 8
  stp x0, x1, [sp, #16]
  mov x2, x30
  bl gpucore_select_dlsym
  mov x16, x0
  ldp x0, x1, [sp, #16]
  ldp x29, x30, [sp], #32
  .cfi_adjust_cfa_offset -32
  .cfi_restore x29
  .cfi_restore x30
  br x16
)"
#endif
    R"(
  .cfi_endproc
  .size dlsym, . - dlsym
  .popsection
)");
