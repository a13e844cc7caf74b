// Symbols as people should read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucore {

/// The whole C++ name, with its parameters but no return type; of an optimised callee, "$kernel$callee", only the
/// callee's. What is not mangled comes back as it is.
std::string demangle(std::string_view symbol);

/// A demangled name without its parameters, and with long template arguments cut. A library's kernel keeps the functor
/// that it runs, and an OpenACC or OpenMP region is named after its function.
std::string short_name(std::string_view demangled);

inline constexpr std::size_t max_headline_name_length = 72;

/// A short name that is longer than `max_length` loses its namespaces, then template arguments other than the
/// functor, and last the middle words of an identifier, as cuDNN's names need.
std::string headline_name(std::string_view name, std::size_t max_length = max_headline_name_length);

/// A whole name without the namespaces that change with the build, such as "CUB_300001_SM_900".
std::string without_silent_namespaces(std::string_view demangled);

/// A function's parameter types, with template parameters filled in and packs expanded: {"float const*", "int"}.
/// Unset if the symbol does not say, as for extern "C".
std::optional<std::vector<std::string>> parameter_types(std::string_view symbol);

/// Whether this is the code of CUDA, CUB, Thrust, CUTLASS, libcu++ or the like, and not the user's. The file may be
/// empty.
bool is_library_code(std::string_view demangled, std::string_view file);

}  // namespace gpucore
