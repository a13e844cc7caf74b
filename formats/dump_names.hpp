// The names under which dumps usually come, as name patterns. The first that matches wins.
#pragma once

#include <array>
#include <string_view>

namespace gpucore::dump_names {

inline constexpr auto usual = std::to_array<std::string_view>({
    // gpucore run and gpucore env
    "gpucore.job-{job}.rank-{rank}-of-{size}.host-{host}.pid-{pid}.*.nvcudmp",
    "gpucore.job-{job}.rank-{rank}.host-{host}.pid-{pid}.*.nvcudmp",
    "gpucore.job-{job}.host-{host}.pid-{pid}.*.nvcudmp",
    "gpucore.rank-{rank}-of-{size}.host-{host}.pid-{pid}.*.nvcudmp",
    "gpucore.rank-{rank}.host-{host}.pid-{pid}.*.nvcudmp",
    "gpucore.host-{host}.pid-{pid}.*.nvcudmp",
    // The driver's default
    "core_%t_%h_%p.nvcudmp",
    // vLLM and SGLang
    "cuda_coredump_%h.%p.%t",
    "cuda_coredump_%h.%p.%t.nvcudmp",
    // SGLang, in a directory for each host
    "%h/core.cuda.%t.%p",
    "core.cuda.%t.%p",
});

inline constexpr std::array<std::string_view, 2> dump_suffixes = {".nvcudmp", ".cuda"};
inline constexpr std::array<std::string_view, 7> compressor_suffixes = {".gz",  ".xz",  ".zst", ".zstd",
                                                                        ".lz4", ".bz2", ".lzma"};

/// A file with one of these that gpucore cannot unpack may contain dumps, so triage lists it.
inline constexpr auto archive_suffixes =
    std::to_array<std::string_view>({".tar", ".tgz", ".zip", ".7z", ".rar", ".lz", ".Z"});

/// Those of `log_suffixes` that are not also the usual suffix of a text result.
inline constexpr auto job_log_suffixes = std::to_array<std::string_view>({".log", ".out", ".err"});

/// A file with one of these is a log even if it is empty or has null bytes.
inline constexpr auto log_suffixes = std::to_array<std::string_view>({".log", ".out", ".err", ".txt"});

}  // namespace gpucore::dump_names
