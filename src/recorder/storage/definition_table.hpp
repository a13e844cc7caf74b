// The definitions region: strings, functions, stacks, modules and devices, each stored once.
#pragma once

#include <span>
#include <string_view>

#include "recorder/storage/recording_file.hpp"
#include "recorder/support/containers.hpp"

namespace gpucore::recorder {

using format::DefinitionId;

/// Every function that returns a DefinitionId returns 0 once the region is full.
class DefinitionTable {
 public:
  explicit DefinitionTable(format::Header& header);

  /// Appends `definition` and `trailer` as one record.
  template <class Definition>
  DefinitionId append(format::RecordKind kind, const Definition& definition, std::span<const std::byte> trailer = {}) {
    return append_record(kind, std::as_bytes(std::span(&definition, 1)), trailer);
  }

  /// Returns the id of an equal record if there is one, and else appends it.
  template <class Definition>
  DefinitionId intern(format::RecordKind kind, const Definition& definition, std::span<const std::byte> trailer = {}) {
    return intern_record(kind, std::as_bytes(std::span(&definition, 1)), trailer);
  }

  DefinitionId intern_string(std::string_view text);

  template <class Definition>
  const Definition& get(DefinitionId id) const {
    return *reinterpret_cast<const Definition*>(data_ + id);
  }

  bool is_full() const { return is_full_; }

 private:
  DefinitionId append_record(format::RecordKind kind, std::span<const std::byte> head,
                             std::span<const std::byte> trailer);
  DefinitionId intern_record(format::RecordKind kind, std::span<const std::byte> head,
                             std::span<const std::byte> trailer);

  format::Header& header_;
  std::byte* data_;
  HashMap<DefinitionId> ids_by_hash_;
  bool is_full_ = false;
};

}  // namespace gpucore::recorder
