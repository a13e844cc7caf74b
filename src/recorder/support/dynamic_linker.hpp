// Symbol lookups that bypass the recorder's own dlsym.
#pragma once

#include <dlfcn.h>

#define GPUCORE_EXPORT extern "C" [[gnu::visibility("default")]]

namespace gpucore::recorder {

using DlsymFunction = void*(void* handle, const char* name);

/// Returns glibc's dlsym.
DlsymFunction* get_system_dlsym();

/// Returns the dlsym that the job would call without the recorder: that of a later preloaded library, or glibc's.
DlsymFunction* get_next_dlsym();

/// Returns the definition of `name` that the recorder's hides. If none is global, it is looked up in the loaded library
/// `soname`, which may have been loaded with RTLD_LOCAL. Returns null if there is none.
void* find_hidden_symbol(const char* name, const char* soname);

/// Returns a handle of the library `name` if it is loaded, and keeps it loaded.
inline void* find_loaded_library(const char* name) {
  void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) dlerror();
  return library;
}

/// Looks `name` up without leaving an error for the job's next dlerror.
template <class Symbol>
bool resolve_symbol(Symbol*& symbol, void* handle, const char* name) {
  symbol = reinterpret_cast<Symbol*>(get_system_dlsym()(handle, name));
  if (symbol == nullptr) dlerror();
  return symbol != nullptr;
}

/// The dlsym for names that start with "cu". Defined with the entry points.
DlsymFunction* select_driver_dlsym(const char* name, const void* caller);

}  // namespace gpucore::recorder
