#include "analysis/recording/buffer_rule.hpp"

#include <algorithm>

#include "analysis/recording/bounds_causes.hpp"
#include "analysis/recording/launch_description.hpp"
#include "formats/address_spaces.hpp"
#include "formats/process_layout.hpp"
#include "io/numeric.hpp"
#include "messages/catalog/recording.hpp"
#include "trace/allocations.hpp"
#include "trace/stacks.hpp"

namespace gpucore {
namespace {

using trace::Lifetime;
using RecordedKind = recording_format::AllocationKind;

/// An argument's buffer of up to this size is searched for pointers.
constexpr std::uint64_t max_pointer_table_size = 4096;
constexpr std::size_t max_joined_mappings = 1024;
constexpr std::uint64_t max_loaded_base_distance = std::uint64_t{1} << 40U;

class BufferRule {
 public:
  BufferRule(const trace::Recording& recording, const trace::Execution& execution, const AccessFacts& access)
      : recording_(recording), execution_(execution), access_(access) {}

  BufferDiagnosis diagnose() {
    if (access_.base) {
      diagnose_from_base(*access_.base);
    } else if (access_.address) {
      diagnose_from_address(*access_.address);
    } else {
      diagnose_from_arguments();
    }
    return std::move(result_);
  }

 private:
  bool is_mapped(Address address) const {
    return trace::find_mapping(recording_, address, execution_.get_run_sequence()) != nullptr;
  }

  bool is_released(const Lifetime& buffer, Address address) const {
    return is_freed_before(recording_, buffer, execution_) && !is_mapped(address);
  }

  bool is_argument_target(const Lifetime& buffer) const {
    return trace::is_given_range(*execution_.work, buffer.address, buffer.size);
  }

  SourceLocation locate_event(const trace::EventHeader& event) const {
    return locate_call(trace::resolve_stack(recording_, event));
  }

  Phrase describe_buffer(const Lifetime& buffer) const {
    const DataSize size{buffer.size};
    const Phrase noun = make_phrase(buffer.kind == RecordedKind::tensor ? messages::tensor_of_size(size)
                                                                        : messages::buffer_of_size(size));
    const SourceLocation location = locate_event(buffer.allocated);
    return location.function.empty() ? noun : make_phrase(messages::allocated_at(noun, location));
  }

  void add(Diagnostic diagnostic) { result_.explanation.diagnostics.push_back(std::move(diagnostic)); }

  void set_cause(std::vector<RootCause> root_causes, Diagnostic cause) {
    result_.explanation.root_causes = std::move(root_causes);
    add(std::move(cause));
  }

  /// A cause that states `observation`, and then each of `root_causes`.
  void set_ranked_cause(std::vector<RootCause> root_causes, Diagnostic observation) {
    Explanation ranked = make_explanation(std::move(observation), std::move(root_causes));
    set_cause(std::move(ranked.root_causes), std::move(ranked.diagnostics.front()));
  }

  void set_buffer(const Lifetime& buffer) {
    result_.buffer = &buffer;
    if (!access_.address) return;
    const Address address = *access_.address;
    if (buffer.contains(address)) {
      add(messages::inside_buffer({address - buffer.address}, describe_buffer(buffer)));
    } else if (address == buffer.address + buffer.size) {
      add(messages::at_buffer_end(describe_buffer(buffer)));
    } else if (address < buffer.address) {
      add(messages::before_buffer({buffer.address - address}, describe_buffer(buffer)));
    } else {
      add(messages::past_buffer({address - buffer.address - buffer.size}, describe_buffer(buffer)));
    }
  }

  void diagnose_from_base(Address base) {
    if (const Lifetime* buffer = find_argument_buffer(recording_, base, execution_)) {
      if (buffer->kind == RecordedKind::mapping && access_.address && !buffer->contains(*access_.address)) {
        diagnose_reservation(*buffer, base, *access_.address);
      } else {
        diagnose_access_to(*buffer, base);
      }
    } else if (is_mapped(base)) {
      keep_offset_causes(messages::in_pool_region());
    } else if (trace::find_owner(recording_, base, execution_.get_run_sequence()) == nullptr) {
      diagnose_unallocated(base);
    }
  }

  /// The mappings of one address reservation are one growable buffer. `mapping` holds `base`, but not `address`.
  void diagnose_reservation(const Lifetime& mapping, Address base, Address address) {
    const trace::Sequence sequence = execution_.get_run_sequence();
    const Lifetime* reservation = trace::find_reservation(recording_, base, sequence);
    if (reservation == nullptr || !mapping.is_live_at(sequence)) return diagnose_access_to(mapping, base);
    const Lifetime* target =
        reservation->contains(address) ? trace::find_owner(recording_, address, sequence) : nullptr;
    if (target != nullptr && target->kind == RecordedKind::mapping) {
      if (!is_released(*target, address)) return diagnose_access_to(*target, address);
      set_buffer(*target);
      result_.is_freed = true;
      set_cause({RootCause::use_after_free},
                messages::unmapped_chunk(describe_buffer(*target), locate_event(*target->freed)));
      if (access_.depends_on_load) result_.explanation.root_causes.push_back(RootCause::invalid_index);
      return;
    }
    const Lifetime* last = &mapping;
    for (std::size_t i = 0; i < max_joined_mappings && address > base; ++i) {
      const Address end = last->address + last->size;
      const Lifetime* next = reservation->contains(end) ? trace::find_mapping(recording_, end, sequence) : nullptr;
      if (next == nullptr) break;
      last = next;
    }
    diagnose_access_to(*last, last->address);
  }

  /// Without a base, the buffer is the one that an argument points into, and that holds the address or ends near it.
  void diagnose_from_address(Address address) {
    const std::vector<Address> pointers = list_loaded_pointers();
    if (const std::optional<Address> base = find_indexed_pointer(pointers, address)) {
      diagnose_from_base(*base);
      return;
    }
    if (const std::optional<Address> base = find_loaded_base(address)) {
      diagnose_from_base(*base);
      if (result_.buffer != nullptr || !result_.explanation.root_causes.empty()) return;
    }
    const Lifetime* owner = find_argument_buffer(recording_, address, execution_);
    const auto is_in_owner = [owner](Address pointer) { return owner->contains(pointer); };
    const Lifetime* preceding = access_.is_misaligned ? nullptr : find_preceding_buffer(address);
    if (owner != nullptr && (is_argument_target(*owner) || std::ranges::any_of(pointers, is_in_owner))) {
      diagnose_access_to(*owner, address);
      if (result_.is_freed && preceding != nullptr && !owner->is_live_at(execution_.get_argument_sequence())) {
        result_.explanation.root_causes.push_back(RootCause::buffer_overrun);
        add(messages::follows_other_buffer());
      }
    } else if (preceding != nullptr) {
      diagnose_access_to(*preceding, preceding->address);
      if (owner != nullptr && access_.depends_on_load)
        result_.explanation.root_causes.push_back(RootCause::use_after_free);
    } else if (owner != nullptr && is_released(*owner, address) &&
               !access_.has_root_cause(RootCause::integer_overflow)) {
      set_cause({RootCause::use_after_free, RootCause::invalid_index}, messages::in_freed_range());
      // No argument supplied a pointer, so a 64-bit value that was loaded and not saved did.
      if (access_.loads.size() == 1 && access_.loads.front().size == sizeof(Address) && !access_.loads.front().value) {
        set_buffer(*owner);
        result_.is_freed = true;
      }
    }
  }

  /// With no address at all, only a graph's pointer that was valid at its capture and is now unmapped shows anything.
  void diagnose_from_arguments() {
    const Lifetime* released = nullptr;
    for (const trace::PointerWord& word : trace::list_pointer_words(*execution_.work)) {
      const Lifetime* buffer = find_argument_buffer(recording_, word.value, execution_);
      if (buffer == nullptr || buffer == released || !buffer->is_live_at(execution_.get_argument_sequence()) ||
          !is_released(*buffer, word.value)) {
        continue;
      }
      if (released != nullptr) return;
      released = buffer;
    }
    if (released != nullptr && !access_.is_misaligned) diagnose_access_to(*released, released->address);
  }

  /// The live argument buffer that ends closest before `address`, within a page or its own size.
  const Lifetime* find_preceding_buffer(Address address) const {
    const Lifetime* closest = nullptr;
    for (const trace::PointerWord& word : trace::list_pointer_words(*execution_.work)) {
      if (word.value > address || (closest != nullptr && word.value < closest->address + closest->size)) continue;
      const Lifetime* buffer = find_argument_buffer(recording_, word.value, execution_);
      if (buffer != nullptr && !buffer->contains(address) && buffer->is_live_at(execution_.get_argument_sequence()) &&
          is_mapped(word.value)) {
        closest = buffer;
      }
    }
    return closest != nullptr && address - closest->address - closest->size < trace::device_page_size ? closest
                                                                                                      : nullptr;
  }

  /// The words of saved memory that can be the kernel's pointers: what it loaded, its small argument buffers and its
  /// module's variables.
  std::vector<Address> list_loaded_pointers() const {
    std::vector<Address> pointers;
    for (const IndexLoad& load : access_.loads) {
      if (load.value) pointers.push_back(static_cast<Address>(*load.value));
    }
    if (!access_.read_word) return pointers;
    const auto add_table = [&](Address start, std::uint64_t size) {
      if (size > max_pointer_table_size) return;
      for (std::uint64_t offset = 0; offset + sizeof(Address) <= size; offset += sizeof(Address)) {
        if (const auto pointer = access_.read_word(start + offset)) pointers.push_back(*pointer);
      }
    };
    for (const trace::PointerWord& word : trace::list_pointer_words(*execution_.work)) {
      if (const Lifetime* table = find_argument_buffer(recording_, word.value, execution_))
        add_table(table->address, table->size);
    }
    for (const Symbol& variable : access_.variables) add_table(variable.address, variable.size);
    return pointers;
  }

  /// The only loaded value that went into `address` and is near enough to be its base pointer.
  std::optional<Address> find_loaded_base(Address address) const {
    std::optional<Address> found;
    for (const IndexLoad& load : access_.loads) {
      const auto pointer = static_cast<Address>(load.value.value_or(0));
      if (load.size != sizeof(Address) ||
          compute_absolute_difference(address, pointer) >= std::min(pointer / 2, max_loaded_base_distance))
        continue;
      if (found && found != pointer) return std::nullopt;
      found = pointer;
    }
    return found;
  }

  /// The only one of `pointers` from which a loaded index, scaled by an element size, gives `address` exactly.
  std::optional<Address> find_indexed_pointer(const std::vector<Address>& pointers, Address address) const {
    std::optional<Address> found;
    for (const IndexLoad& load : access_.loads) {
      const auto index = static_cast<std::uint64_t>(load.value.value_or(0));
      for (std::uint64_t size = 1; index != 0 && size <= max_element_size; size *= 2) {
        const Address base = address - index * size;
        if (std::ranges::find(pointers, base) == pointers.end() || !is_mapped(base)) continue;
        if (found && found != base) return std::nullopt;
        found = base;
      }
    }
    return found;
  }

  /// `pointer` is in `buffer`.
  void diagnose_access_to(const Lifetime& buffer, Address pointer) {
    const Address address = access_.address.value_or(pointer);
    set_buffer(buffer);
    if (access_.is_misaligned) return;
    if (is_released(buffer, buffer.contains(address) ? address : pointer)) {
      diagnose_use_after_free(buffer, pointer);
      if (!buffer.contains(address)) result_.explanation.root_causes.push_back(RootCause::invalid_index);
    } else if (!buffer.contains(address)) {
      diagnose_out_of_bounds(buffer, address);
    } else if (access_.address) {
      diagnose_inside_live_buffer(buffer, address);
    } else if (buffer.is_live_at(execution_.get_run_sequence())) {
      keep_offset_causes(messages::outside_live_buffer(describe_buffer(buffer)));
    }
  }

  void diagnose_use_after_free(const Lifetime& buffer, Address pointer) {
    result_.is_freed = true;
    const SourceLocation free_location = locate_event(*buffer.freed);
    set_cause({RootCause::use_after_free}, buffer.is_live_at(execution_.get_argument_sequence())
                                               ? messages::freed_after_capture(describe_buffer(buffer), free_location,
                                                                               locate_event(execution_.work->event))
                                               : messages::freed_before_launch(describe_buffer(buffer), free_location));
    const Lifetime* segment = trace::find_mapping(recording_, pointer, buffer.allocated.sequence);
    if (segment == nullptr || segment == &buffer || !segment->freed) return;
    const SourceLocation release = locate_event(*segment->freed);
    if (release.line && (release.line != free_location.line || release.file != free_location.file))
      add(messages::released_at(release));
  }

  void diagnose_inside_live_buffer(const Lifetime& buffer, Address address) {
    const Lifetime* mapping = trace::find_mapping(recording_, address, execution_.get_run_sequence());
    const std::int32_t device = execution_.work->event.device;
    if (mapping == nullptr) return;
    const bool is_device_memory = mapping->kind == RecordedKind::device || mapping->kind == RecordedKind::pool;
    if (is_device_memory && device >= 0 && mapping->allocated.device >= 0 && mapping->allocated.device != device) {
      set_cause(
          {RootCause::invalid_pointer},
          messages::on_other_device(describe_buffer(buffer), {static_cast<std::uint64_t>(mapping->allocated.device)},
                                    {static_cast<std::uint64_t>(device)}));
    } else if (buffer.freed && mapping->freed && mapping->kind != RecordedKind::device) {
      // cuMemFree waits for the GPU, but cuMemUnmap and a free in another stream do not.
      result_.is_freed = true;
      set_cause({RootCause::use_after_free},
                messages::freed_while_pending(describe_buffer(buffer), locate_event(*buffer.freed)));
    }
  }

  void diagnose_out_of_bounds(const Lifetime& buffer, Address address) {
    std::optional<BoundsCauses> ranked = rank_bounds_causes(recording_, execution_, access_, buffer, address);
    if (!ranked) return;
    std::vector<RootCause>& causes = ranked->root_causes;
    const Phrase description = describe_buffer(buffer);
    if (is_freed_before(recording_, buffer, execution_)) {
      result_.is_freed = true;
      if (causes.back() != RootCause::use_after_free) causes.push_back(RootCause::use_after_free);
      set_ranked_cause(std::move(causes), messages::outside_freed_buffer(description));
    } else {
      set_ranked_cause(std::move(causes), messages::outside_live_buffer(description));
    }
    for (Diagnostic& evidence : ranked->evidence) add(std::move(evidence));
  }

  /// The base pointer is valid, so only the causes that concern the offset remain.
  void keep_offset_causes(Diagnostic observation) {
    std::vector<RootCause> causes = access_.root_causes;
    const std::size_t removed_count = std::erase_if(causes, [](RootCause cause) {
      return cause == RootCause::use_after_free || cause == RootCause::host_pointer ||
             cause == RootCause::invalid_pointer;
    });
    if (removed_count != 0 && !causes.empty()) set_ranked_cause(std::move(causes), std::move(observation));
  }

  /// A module's own variables are not recorded, so `base` can be valid unless the access near it faulted.
  void diagnose_unallocated(Address base) {
    if (!recording_.starts_with_process() || !recording_.has_all_live_allocations() || access_.is_misaligned ||
        !access_.has_root_cause(RootCause::use_after_free)) {
      return;
    }
    std::vector<RootCause> causes = access_.root_causes;
    std::erase(causes, RootCause::use_after_free);
    std::erase(causes, RootCause::host_pointer);
    const std::uint64_t page_offset = base % address_format::small_page_size;
    if (causes.empty() ||
        (access_.address && *access_.address / trace::device_page_size == base / trace::device_page_size)) {
      causes = {RootCause::host_pointer, RootCause::invalid_pointer};
    } else if (page_offset == process_layout::malloc_header_size ||
               page_offset == process_layout::cpu_tensor_alignment) {
      causes.insert(causes.begin(), RootCause::host_pointer);
    } else {
      causes.push_back(RootCause::host_pointer);
    }
    set_ranked_cause(std::move(causes), messages::never_allocated());
  }

  const trace::Recording& recording_;
  const trace::Execution& execution_;
  const AccessFacts& access_;
  BufferDiagnosis result_;
};

}  // namespace

BufferDiagnosis diagnose_buffer(const trace::Recording& recording, const trace::Execution& execution,
                                const AccessFacts& access) {
  return BufferRule(recording, execution, access).diagnose();
}

}  // namespace gpucore
