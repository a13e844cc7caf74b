// Reads one file of a scan, and the members of an archive.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/byte_source.hpp"
#include "io/stream.hpp"
#include "triage/file_list.hpp"
#include "triage/scan.hpp"
#include "triage/work_pool.hpp"

namespace gpucore {
class Archive;
}

namespace gpucore::triage {

struct FileScanResult {
  struct HardLink {
    std::string path;
    std::string target_path;
  };

  Inventory inventory;
  std::vector<HardLink> hard_links;  ///< Of a tar archive, which stores the data only under `target_path`.
  bool is_input = false;             ///< No output may write to it. A log is exempt: standard output may be that log.
  bool is_regular_file = false;
  bool ran_out_of_memory = false;
};

/// Its methods are thread-safe.
class FileScanner {
 public:
  FileScanner(const ScanOptions& options, WorkPool& pool) : options_(options), pool_(pool) {}

  /// It may submit tasks to the pool, so `file` and `result` must outlive those. An error becomes a record.
  void scan_file(const ListedFile& file, FileScanResult& result);

  std::size_t get_dump_count() const { return dump_count_; }

 private:
  /// The listed file, or a member of it.
  struct Input {
    const ListedFile* file = nullptr;
    FileScanResult* result = nullptr;
    std::string path;
    unsigned depth = 0;  ///< The number of archives and compressors around it.

    bool is_operand() const { return file->is_operand && depth == 0; }
    Input make_nested_input(std::string nested_path) const;
  };

  void read_file(const Input& input, const std::shared_ptr<const File>& file);
  void read_stream(const Input& input, Stream& stream);
  void read_archive(const Input& input, Archive&& archive);
  void read_dump(const Input& input, std::shared_ptr<const ByteSource> source);
  void read_core(const Input& input, std::shared_ptr<const ByteSource> source);
  void read_text(const Input& input, Bytes header, Stream& remainder, const StreamOpener& reopen_json);
  void reject_if_expected(const Input& input, Bytes header, bool is_decompressed) const;
  void record_errors(const Input& input, const std::function<void()>& read);
  void add_dump(const Input& input, DumpRecord record);
  void add_records(const Input& input, Inventory records);

  const ScanOptions& options_;
  WorkPool& pool_;
  std::mutex mutex_;
  std::atomic<std::size_t> dump_count_ = 0;
};

/// Copies the record of each dump to the hard links that lead to it, as a scan of the extracted archive would give.
void add_hard_linked_dumps(const ListedFile& file, const jobs::DumpNames& names, FileScanResult& result);

}  // namespace gpucore::triage
