#include "symbols/names/region_names.hpp"

#include <bit>
#include <charconv>

#include "io/format.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view nvidia_line_flags = "-gpu=lineinfo";

/// A name that is cut at a marker with a number after it.
struct Numbered {
  std::string_view before;
  std::uint32_t number = 0;
  std::string_view after;
};

/// Cuts at the last `marker` that has a number after it.
std::optional<Numbered> cut_at(std::string_view name, std::string_view marker) {
  for (std::size_t at = name.rfind(marker); at != npos && at > 0; at = name.rfind(marker, at - 1)) {
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(name.data() + at + marker.size(), name.data() + name.size(), number);
    if (error == std::errc{}) return Numbered{name.substr(0, at), number, name.substr(end - name.data())};
  }
  return std::nullopt;
}

Region region_at_line(std::string_view symbol, std::string_view kind, std::uint32_t line, std::string_view flags) {
  return {demangle(symbol), format_text("{} at line {}", kind, line), flags};
}

/// "solve._omp_fn.0" or "solve(int) [clone ._omp_fn.0]", for OpenACC and OpenMP alike.
std::optional<Region> gcc_region(std::string_view name) {
  const auto cut = cut_at(name, "._omp_fn.");
  if (!cut) return std::nullopt;
  return Region{std::string(cut->before.substr(0, cut->before.rfind(" [clone "))),
                format_text("parallel region {}", cut->number), "-g -foffload-options=-g"};
}

/// "__omp_offloading_<device>_<file>_<symbol>_l<line>"
std::optional<Region> clang_region(std::string_view name) {
  constexpr std::string_view prefix = "__omp_offloading_";
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  for (int id = 0; id < 2; ++id) name.remove_prefix(name.find('_') + 1);
  const auto cut = cut_at(name, "_l");
  if (!cut) return std::nullopt;
  return region_at_line(cut->before, "OpenMP region", cut->number, "-gline-tables-only");
}

/// "nvkernel_<symbol>_F<file>L<line>_<count>", where Fortran's symbol has its own last underscore.
std::optional<Region> nvidia_openmp_region(std::string_view name) {
  constexpr std::string_view prefix = "nvkernel_";
  if (!name.starts_with(prefix)) return std::nullopt;
  const auto file = cut_at(name.substr(prefix.size()), "_F");
  const auto line = cut_at(name, "L");
  if (!file || !line || !file->after.starts_with('L')) return std::nullopt;
  return region_at_line(file->before, "OpenMP region", line->number, nvidia_line_flags);
}

/// "<function>_<line>_gpu", with "__red" after it for the last step of a reduction.
std::optional<Region> nvidia_openacc_region(std::string_view name) {
  // People name kernels this way too, but after a version or a size.
  constexpr std::uint32_t first_plausible_line = 5;
  const auto cut = cut_at(name.substr(0, name.find('(')), "_");
  if (!cut || (cut->after != "_gpu" && cut->after != "_gpu__red")) return std::nullopt;
  if (cut->after != "_gpu") return region_at_line(cut->before, "OpenACC reduction", cut->number, nvidia_line_flags);
  if (cut->number < first_plausible_line || std::has_single_bit(cut->number)) return std::nullopt;
  return region_at_line(cut->before, "OpenACC region", cut->number, nvidia_line_flags);
}

/// "<procedure>_$ck_L<line>_<count>", for OpenACC and OpenMP alike.
std::optional<Region> cray_region(std::string_view name) {
  const auto cut = cut_at(name, "_$ck_L");
  if (!cut) return std::nullopt;
  return region_at_line(cut->before, "parallel region", cut->number, "-g");
}

}  // namespace

std::optional<Region> region_named(std::string_view demangled) {
  for (const auto scheme : {gcc_region, clang_region, nvidia_openmp_region, nvidia_openacc_region, cray_region}) {
    if (std::optional<Region> region = scheme(demangled)) return region;
  }
  return std::nullopt;
}

std::string fortran_name(std::string_view name) {
  if (name == "MAIN__" || name == "MAIN_" || name == "_QQmain") return "main program";
  const auto in_module = [&](std::string_view prefix, std::string_view separator) -> std::optional<std::string> {
    const std::size_t at = name.starts_with(prefix) ? name.find(separator, prefix.size()) : npos;
    if (at == npos) return std::nullopt;
    return format_text("{}::{}", name.substr(prefix.size(), at - prefix.size()), name.substr(at + separator.size()));
  };
  if (auto gfortran = in_module("__", "_MOD_")) return *gfortran;
  if (auto flang = in_module("_QM", "P")) return *flang;
  return std::string(name.starts_with("_QP") ? name.substr(3) : name);
}

}  // namespace gpucore
