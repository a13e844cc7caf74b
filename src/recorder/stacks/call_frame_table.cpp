#include "recorder/stacks/call_frame_table.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace gpucore::recorder {
namespace {

// DWARF register numbers.
#if defined(__x86_64__)
constexpr std::uint64_t frame_pointer_register = 6, stack_pointer_register = 7;
#else
constexpr std::uint64_t frame_pointer_register = 29, stack_pointer_register = 31;
#endif

/// DW_CFA_*. The last three hold an operand in their low six bits.
enum class FrameOpcode : std::uint8_t {
  nop = 0x00,
  advance_loc1 = 0x02,
  advance_loc2 = 0x03,
  advance_loc4 = 0x04,
  offset_extended = 0x05,
  restore_extended = 0x06,
  undefined = 0x07,
  same_value = 0x08,
  in_register = 0x09,
  remember_state = 0x0a,
  restore_state = 0x0b,
  def_cfa = 0x0c,
  def_cfa_register = 0x0d,
  def_cfa_offset = 0x0e,
  def_cfa_expression = 0x0f,
  expression = 0x10,
  offset_extended_sf = 0x11,
  def_cfa_sf = 0x12,
  def_cfa_offset_sf = 0x13,
  negate_ra_state = 0x2d,
  args_size = 0x2e,
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
};

// DW_OP_*
constexpr std::uint8_t dereference_operation = 0x06, frame_pointer_operation = 0x70 + frame_pointer_register;

// DW_EH_PE_*
constexpr std::uint8_t unsigned_4_encoding = 0x03, signed_4_encoding = 0x0b, data_relative_encoding = 0x30;
constexpr std::uint8_t encoding_width_mask = 0x07;

/// Reads a table that the dynamic linker has mapped, and that the C++ runtime trusts as well.
struct TableCursor {
  const std::byte* position;

  template <class Value = std::uint8_t>
  Value read() {
    Value value;
    std::memcpy(&value, std::exchange(position, position + sizeof value), sizeof value);
    return value;
  }

  std::int64_t read_leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t byte = read();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      if (is_signed && (byte & 0x40) != 0 && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
      break;
    }
    return static_cast<std::int64_t>(value);
  }

  /// Reads a fixed-width value of the pointer encoding `encoding`, without applying its base.
  std::uint64_t read_encoded(std::uint8_t encoding) {
    return (encoding & encoding_width_mask) == unsigned_4_encoding ? read<std::uint32_t>() : read<std::uint64_t>();
  }

  /// Reads the length of a CIE or an FDE, and returns the entry's end.
  const std::byte* read_entry_end() {
    const auto length = read<std::uint32_t>();
    return position + length;
  }
};

struct CommonEntry {
  std::int64_t code_alignment = 0, data_alignment = 0;
  std::uint64_t return_address_register = 0;
  std::uint8_t pointer_encoding = 0;
  std::span<const std::byte> instructions;
};

/// Returns false for an entry without augmentation data, and for a signal frame.
bool parse_common_entry(TableCursor cursor, CommonEntry& entry) {
  const std::byte* const end = cursor.read_entry_end();
  cursor.read<std::uint32_t>();
  const std::uint8_t version = cursor.read();
  const auto* augmentation = reinterpret_cast<const char*>(cursor.position);
  if (*augmentation != 'z' || std::strchr(augmentation, 'S') != nullptr) return false;
  cursor.position += std::strlen(augmentation) + 1;
  entry.code_alignment = cursor.read_leb128();
  entry.data_alignment = cursor.read_leb128(true);
  entry.return_address_register = version == 1 ? cursor.read() : cursor.read_leb128();
  const std::int64_t data_size = cursor.read_leb128();
  entry.instructions = {cursor.position + data_size, end};
  for (; *augmentation != '\0'; ++augmentation) {
    if (*augmentation == 'R') entry.pointer_encoding = cursor.read();
    if (*augmentation == 'L') cursor.read();
    if (*augmentation == 'P') cursor.read_encoded(cursor.read());
  }
  return true;
}

/// Evaluates call frame instructions for the CFA, the frame pointer and the return address only.
class FrameInterpreter {
 public:
  FrameInterpreter(const CommonEntry& common, std::uint64_t target_offset)
      : common_(common), target_offset_(target_offset) {}

  UnwindRule compute_rule(std::span<const std::byte> instructions) {
    if (!execute(common_.instructions)) return {};
    initial_row_ = row_;
    if (!execute(instructions)) return {};
    const bool is_indirect = row_.base == FrameBase::indirect_frame_pointer;
    const UnwindRule rule{static_cast<std::int32_t>(row_.cfa_offset), row_.base,
                          static_cast<std::int16_t>(row_.return_address),
                          static_cast<std::int16_t>(is_indirect ? 0 : row_.frame_pointer)};
    const bool is_representable = rule.cfa_offset == row_.cfa_offset && rule.return_address_offset != 0 &&
                                  rule.return_address_offset == row_.return_address &&
                                  (is_indirect || rule.frame_pointer_offset == row_.frame_pointer);
    return is_representable ? rule : UnwindRule{};
  }

 private:
  /// The slot of a register that is neither unchanged (0) nor saved at an offset from the CFA.
  static constexpr std::int64_t unsupported_slot = INT64_MAX;

  struct Row {
    FrameBase base = FrameBase::none;
    std::int64_t cfa_offset = 0, return_address = 0, frame_pointer = 0;
  };

  bool execute(std::span<const std::byte> instructions) {
    TableCursor cursor{instructions.data()};
    while (cursor.position < std::to_address(instructions.end()) && offset_ <= target_offset_) {
      if (!execute_instruction(cursor)) return false;
    }
    return true;
  }

  bool execute_instruction(TableCursor& cursor) {
    using enum FrameOpcode;
    constexpr std::uint8_t operand_mask = 0x3f;
    const std::uint8_t byte = cursor.read(), operand = byte & operand_mask;
    const auto opcode = static_cast<FrameOpcode>(byte > operand_mask ? byte & ~operand_mask : byte);
    switch (opcode) {
      case nop:
      case negate_ra_state: break;
      case args_size: cursor.read_leb128(); break;
      case advance_loc: offset_ += operand * common_.code_alignment; break;
      case advance_loc1: offset_ += cursor.read() * common_.code_alignment; break;
      case advance_loc2: offset_ += cursor.read<std::uint16_t>() * common_.code_alignment; break;
      case advance_loc4: offset_ += cursor.read<std::uint32_t>() * common_.code_alignment; break;
      case offset:
      case offset_extended:
      case offset_extended_sf: {
        const std::uint64_t number = opcode == offset ? operand : cursor.read_leb128();
        set_slot(number, cursor.read_leb128(opcode == offset_extended_sf) * common_.data_alignment);
        break;
      }
      case restore: restore_slot(operand); break;
      case restore_extended: restore_slot(cursor.read_leb128()); break;
      case same_value: set_slot(cursor.read_leb128(), 0); break;
      case undefined: set_slot(cursor.read_leb128(), unsupported_slot); break;
      case in_register:
      case expression: {
        set_slot(cursor.read_leb128(), unsupported_slot);
        const std::int64_t second_operand = cursor.read_leb128();
        if (opcode == expression) cursor.position += second_operand;
        break;
      }
      case remember_state:
        if (saved_row_count_ == saved_rows_.size()) return false;
        saved_rows_[saved_row_count_++] = row_;
        break;
      case restore_state:
        if (saved_row_count_ == 0) return false;
        row_ = saved_rows_[--saved_row_count_];
        break;
      case def_cfa_register: set_base(cursor.read_leb128()); break;
      case def_cfa: set_base(cursor.read_leb128()); [[fallthrough]];
      case def_cfa_offset: row_.cfa_offset = cursor.read_leb128(); break;
      case def_cfa_sf: set_base(cursor.read_leb128()); [[fallthrough]];
      case def_cfa_offset_sf: row_.cfa_offset = cursor.read_leb128(true) * common_.data_alignment; break;
      case def_cfa_expression: set_base_expression(cursor); break;
      default: return false;
    }
    return true;
  }

  void set_base(std::uint64_t number) {
    row_.base = number == stack_pointer_register   ? FrameBase::stack_pointer
                : number == frame_pointer_register ? FrameBase::frame_pointer
                                                   : FrameBase::none;
  }

  void set_base_expression(TableCursor& cursor) {
    const std::int64_t size = cursor.read_leb128();
    TableCursor expression{std::exchange(cursor.position, cursor.position + size)};
    row_.base = FrameBase::none;
    if (expression.read() != frame_pointer_operation) return;
    row_.cfa_offset = expression.read_leb128(true);
    if (expression.read() == dereference_operation && expression.position == cursor.position) {
      row_.base = FrameBase::indirect_frame_pointer;
    }
  }

  void set_slot(std::uint64_t number, std::int64_t slot) {
    if (number == frame_pointer_register) row_.frame_pointer = slot;
    if (number == common_.return_address_register) row_.return_address = slot;
  }

  void restore_slot(std::uint64_t number) {
    set_slot(number, number == frame_pointer_register ? initial_row_.frame_pointer : initial_row_.return_address);
  }

  const CommonEntry& common_;
  std::uint64_t target_offset_, offset_ = 0;
  Row row_, initial_row_;
  std::array<Row, 8> saved_rows_;
  std::size_t saved_row_count_ = 0;
};

/// A row of the binary search table, with both members relative to the start of .eh_frame_hdr.
struct SearchTableRow {
  std::int32_t function, entry;
};

const SearchTableRow* find_search_table_row(const std::byte* header, std::int64_t relative_address) {
  TableCursor cursor{header};
  const auto [version, pointer_encoding, count_encoding, table_encoding] = cursor.read<std::array<std::uint8_t, 4>>();
  if (version != 1 || count_encoding != unsigned_4_encoding ||
      table_encoding != (data_relative_encoding | signed_4_encoding)) {
    return nullptr;
  }
  cursor.read_encoded(pointer_encoding);
  const auto row_count = cursor.read<std::uint32_t>();
  const std::span rows(reinterpret_cast<const SearchTableRow*>(cursor.position), row_count);
  const auto next_row = std::ranges::upper_bound(rows, relative_address, {},
                                                 [](SearchTableRow row) { return std::int64_t{row.function}; });
  return next_row == rows.begin() ? nullptr : &next_row[-1];
}

}  // namespace

UnwindRule find_unwind_rule(const std::byte* eh_frame_header, std::uintptr_t address) {
  const auto relative_address = static_cast<std::int64_t>(address - reinterpret_cast<std::uintptr_t>(eh_frame_header));
  const SearchTableRow* const row = find_search_table_row(eh_frame_header, relative_address);
  if (row == nullptr) return {};
  TableCursor cursor{eh_frame_header + row->entry};
  const std::byte* const end = cursor.read_entry_end();
  const std::byte* const common_pointer = cursor.position;
  CommonEntry common;
  if (!parse_common_entry({common_pointer - cursor.read<std::uint32_t>()}, common)) return {};
  cursor.read_encoded(common.pointer_encoding);
  const std::uint64_t offset = relative_address - row->function;
  if (offset >= cursor.read_encoded(common.pointer_encoding)) return {};
  const std::int64_t augmentation_size = cursor.read_leb128();
  return FrameInterpreter(common, offset).compute_rule({cursor.position + augmentation_size, end});
}

}  // namespace gpucore::recorder
