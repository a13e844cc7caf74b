// glibc 2.32 and 2.34 gave new default versions to the functions that moved from libdl and libpthread into libc.
// Binding to the original versions lets a library built on a newer system load with glibc 2.28. The build includes this
// header in every source file.
#pragma once

#if defined(__x86_64__)
#define GPUCORE_GLIBC_BASE_VERSION "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define GPUCORE_GLIBC_BASE_VERSION "GLIBC_2.17"
#else
#error "The recorder supports x86-64 and AArch64."
#endif

#define GPUCORE_USE_BASE_VERSION(name) asm(".symver " #name "," #name "@" GPUCORE_GLIBC_BASE_VERSION)

GPUCORE_USE_BASE_VERSION(dlerror);
GPUCORE_USE_BASE_VERSION(dlopen);
GPUCORE_USE_BASE_VERSION(dlvsym);
GPUCORE_USE_BASE_VERSION(pthread_attr_getstack);
GPUCORE_USE_BASE_VERSION(pthread_create);
GPUCORE_USE_BASE_VERSION(pthread_getattr_np);
