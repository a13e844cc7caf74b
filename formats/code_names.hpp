// How libraries, compilers and source files are named.
#pragma once

#include <array>
#include <string_view>

namespace gpucore::code_names {

template <class... Words>
constexpr auto words(Words... each) {
  return std::array<std::string_view, sizeof...(Words)>{each...};
}

/// The starts of names that are not the user's.
inline constexpr auto library_prefixes =
    words("cub::", "thrust::", "cuda::", "std::", "__gnu_cxx::", "cooperative_groups::", "nvcuda::", "cutlass::",
          "cute::", "cusparse::", "cudnn", "cublas", "nvjet_", "sm80_xmma_", "sm90_xmma_", "sm100_xmma_",
          "ncclDevKernel", "Kokkos::", "desul::", "RAJA::", "camp::", "at::", "c10::", "numba::", "__assert", "__cuda",
          "__internal", "__nv_", "__syscall", "__kmpc_", "gomp_", "GOMP_", "GOACC_");

/// Parts of the paths of headers that are not the user's.
inline constexpr auto library_directories =
    words("-linux/include/", "/cccl/", "/cuda/include/", "/cuda_runtime/include/", "/cuda/std/", "/include/cuda/",
          "/include/crt/", "/include/cub/", "/cub/cub/", "/include/thrust/", "/thrust/thrust/", "/include/cutlass/",
          "/include/cute/", "/include/cooperative_groups", "/include/RAJA/", "/include/camp/", "/include/desul/",
          "/include/ATen/", "/include/c10/", "/include/c++/", "/lib/clang/", "/lib/gcc/", "/usr/include/",
          "/triton/language/", "/numba/", "/libgomp/", "/newlib/", "/cupy/_core/include/");

/// The starts of the names of such headers, which packages install in directories of any name.
inline constexpr auto library_headers =
    words("sm_20_", "sm_30_", "sm_32_", "sm_35_", "sm_60_", "sm_61_", "device_atomic_functions.", "device_functions.",
          "math_functions.hpp", "cuda_fp16.", "cuda_bf16.", "cuda_fp8.", "cuda_pipeline", "cuda_awbarrier",
          "cuda_device_runtime_api.", "vector_functions.", "Kokkos_");

/// The starts of the file names of GPU libraries, which sites install in any directory.
inline constexpr auto library_modules =
    words("libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver", "libcusparse", "libcutensor", "libnccl",
          "libnvshmem", "libtorch", "libc10", "libgomp", "libomp", "libnvomp", "libacc", "libkokkos", "libmpi.",
          "libucp.", "libuct", "__triton_launcher", "libgpucore");

/// Parts of the paths of Python code that is installed or generated.
inline constexpr auto python_library_paths = words("<frozen ", "/lib/python3", "/lib64/python3", "-packages/",
                                                   "/torchinductor_", "/torch_compile_cache/", "<eval_with_key>");

/// Parts of the paths of frameworks that run from a source tree, outside any directory of packages.
inline constexpr auto framework_source_paths =
    words("/torch/_", "/torch/amp/", "/torch/autograd/", "/torch/cuda/", "/torch/distributed/", "/torch/functional.py",
          "/torch/fx/", "/torch/nn/", "/torch/optim/", "/torch/utils/_", "/torch/utils/checkpoint.py",
          "/torch/utils/data/", "/triton/backends/", "/triton/compiler/", "/triton/runtime/", "/jax/_src/");

/// Parts of the paths to which libraries write the Python modules that they generate or download.
inline constexpr auto temporary_directories = words("/tmp/", "/.cache/", "/transformers_modules/");

/// Jupyter gives each cell a file name in a temporary directory whose name starts with this.
inline constexpr std::string_view notebook_cell_directory = "/ipykernel_";

/// The starts of the file names of code that the user typed. Any other name in angle brackets is from exec().
inline constexpr auto interactive_python_files = words("<stdin", "<console", "<ipython-input", "<python-input");

/// The installed Python packages that only run GPU work for their callers.
inline constexpr auto framework_packages =
    words("-packages/torch/", "-packages/triton/", "-packages/jax/", "-packages/jaxlib/", "-packages/cupy",
          "-packages/numba", "-packages/cuda/", "-packages/tensorflow/");

/// Parts of the function, file or module names of allocators that divide one driver allocation among many buffers.
inline constexpr auto pool_allocators =
    words("-packages/jax/", "xla_cuda_plugin", "BFCAllocator", "-packages/cupy/", "memory.cpython-",
          "pool_memory_resource", "CachingDeviceAllocator", "CUDACachingAllocator", "umpire::strategy::");

/// The starts of namespaces that only hide a name or give it a version.
inline constexpr auto silent_namespaces = words("(anonymous namespace)", "_INTERNAL_", "_GLOBAL__N_", "CUB_", "THRUST_",
                                                "_V_", "__v1", "__cxx11", "__main__", "cudapy");

/// The starts of the names of types that hold data and so say nothing of what a kernel does.
inline constexpr auto plain_types =
    words("void", "bool", "true", "false", "char", "short", "int", "long", "signed", "unsigned", "uchar", "ushort",
          "uint", "ulong", "longlong", "ulonglong", "float", "double", "half", "dim", "wchar_t", "decltype");

/// A kernel that only launches the user's functor, and the call by which the user knows it.
struct Launcher {
  std::string_view kernel;  ///< The start of its name.
  std::string_view part;    ///< Found anywhere in its name.
  std::string_view call;
};

inline constexpr std::array<Launcher, 6> launchers = {{
    {"Kokkos::Impl::cuda_parallel_launch", "<Kokkos::Impl::ParallelFor<", "Kokkos::parallel_for"},
    {"Kokkos::Impl::cuda_parallel_launch", "<Kokkos::Impl::ParallelReduce<", "Kokkos::parallel_reduce"},
    {"Kokkos::Impl::cuda_parallel_launch", "<Kokkos::Impl::ParallelScan", "Kokkos::parallel_scan"},
    {"RAJA::policy::cuda::impl::forall", "", "RAJA::forall"},
    {"RAJA::internal::CudaKernelLauncher", "", "RAJA::kernel"},
    {"RAJA::launch_", "global_fcn", "RAJA::launch"},
}};

/// What GCC adds after a function's name for a part or a copy of it. Each is followed by a number, except the last.
inline constexpr auto clone_words = words("_omp_fn", "constprop", "isra", "part", "impl");

/// The starts of the names that nvcc, Clang and Triton give to string literals.
inline constexpr auto string_symbols = words("$str", "__unnamed_", "_$_str", "__PRETTY_FUNCTION__", "__func__",
                                             "assertMessage_", "assertFile_", "assertFunc_", "printfFormat_");

/// In lower case.
inline constexpr auto source_suffixes =
    words(".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".inc",
          ".ipp", ".tpp", ".tcc", ".hip", ".cl", ".ptx", ".cuf", ".f", ".for", ".f90", ".f95", ".f03", ".f08", ".py",
          ".pyx", ".jl", ".rs");

}  // namespace gpucore::code_names
