#include "symbols/dwarf/call_frames.hpp"

#include <dwarf.h>

#include "formats/gpu_dwarf.hpp"
#include "io/byte_reader.hpp"

namespace gpucore {
namespace {

constexpr std::string_view frame_section_name = "the call frame information";
constexpr std::uint32_t long_form_mark = 0xffffffff;
constexpr std::uint8_t packed_operand_mask = 0x3f;
constexpr std::size_t max_remembered_rows = 16;

struct Record {
  std::optional<std::uint64_t> common_part;  ///< Unset if this is one: a CIE.
  ByteReader body;
};

Record read_record(ByteReader& reader) {
  const std::uint32_t length = reader.u32();
  const bool is_long = length == long_form_mark;
  ByteReader body = reader.part(is_long ? reader.u64() : length);
  const std::uint64_t id = is_long ? body.u64() : body.u32();
  return {id == (is_long ? ~std::uint64_t{0} : long_form_mark) ? std::nullopt : std::optional(id), body};
}

std::optional<unsigned> general_register(std::uint64_t code) {
  const formats::MachineRegister named{static_cast<std::uint32_t>(code)};
  if (named.kind() != formats::RegisterClass::general || named.number() >= general_register_count) return std::nullopt;
  return named.number();
}

/// Runs call frame instructions as far as one offset in their function.
class RowBuilder {
 public:
  RowBuilder(ByteReader common_part, Address start, Address pc) : start_(start), requested_(pc - start) {
    const std::uint8_t version = common_part.u8();
    if (version != 1 && version != 3) common_part.fail("its version is unknown");
    if (!common_part.c_string().empty()) common_part.fail("it has an unknown extension");
    code_scale_ = common_part.uleb128();
    data_scale_ = common_part.sleb128();
    common_part.uleb128();  // the return address, which the dump has in a table of its own
    run(common_part);
    initial_ = row_;
  }

  const UnwindRow& run(ByteReader reader) {
    while (!reader.at_end() && offset_ <= requested_) step(reader);
    return row_;
  }

 private:
  void step(ByteReader& reader) {
    const std::uint8_t opcode = reader.u8();
    const std::uint8_t packed = opcode & packed_operand_mask;
    switch (opcode == packed ? opcode : opcode - packed) {
      case DW_CFA_nop: break;
      case DW_CFA_advance_loc: advance(packed); break;
      case DW_CFA_advance_loc1: advance(reader.u8()); break;
      case DW_CFA_advance_loc2: advance(reader.u16()); break;
      case DW_CFA_advance_loc4: advance(reader.u32()); break;
      case DW_CFA_set_loc: offset_ = reader.u64() - start_; break;
      case DW_CFA_def_cfa: set_base(reader); [[fallthrough]];
      case DW_CFA_def_cfa_offset: row_.base_offset = static_cast<std::int64_t>(reader.uleb128()); break;
      case DW_CFA_def_cfa_sf: set_base(reader); [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf: row_.base_offset = scaled(reader.sleb128()); break;
      case DW_CFA_def_cfa_register: set_base(reader); break;
      case DW_CFA_remember_state:
        if (remembered_.size() == max_remembered_rows) reader.fail("it remembers too many rows");
        remembered_.push_back(row_);
        break;
      case DW_CFA_restore_state:
        if (remembered_.empty()) reader.fail("it restores a row that it did not remember");
        row_ = remembered_.back();
        remembered_.pop_back();
        break;
      default: change_rule(opcode, reader);
    }
  }

  void change_rule(std::uint8_t opcode, ByteReader& reader) {
    using Kind = RegisterRule::Kind;
    const std::optional<unsigned> number = general_register(reader.uleb128());
    RegisterRule rule;
    switch (opcode) {
      case DW_CFA_undefined: break;
      case DW_CFA_same_value: rule.kind = Kind::same; break;
      case DW_CFA_offset_extended: rule = {Kind::saved, scaled(reader.uleb128())}; break;
      case DW_CFA_offset_extended_sf: rule = {Kind::saved, scaled(reader.sleb128())}; break;
      case DW_CFA_restore_extended: rule = initial_.rules[number.value_or(0)]; break;
      case DW_CFA_register:
        if (const auto other = general_register(reader.uleb128()))
          rule = {Kind::moved, static_cast<std::int32_t>(*other)};
        break;
      case DW_CFA_expression:
      case DW_CFA_val_expression: reader.skip(reader.uleb128()); break;
      default: reader.fail("it has an unknown instruction");
    }
    if (number) row_.rules[*number] = rule;
  }

  void set_base(ByteReader& reader) {
    const std::optional<unsigned> number = general_register(reader.uleb128());
    if (!number) reader.fail("a frame address is not in a general register");
    row_.base_register = *number;
  }

  void advance(std::uint64_t steps) { offset_ += steps * code_scale_; }
  std::int32_t scaled(std::uint64_t steps) const { return static_cast<std::int32_t>(steps * data_scale_); }

  Address start_;
  std::uint64_t requested_;
  std::uint64_t offset_ = 0;
  std::uint64_t code_scale_ = 0;
  std::uint64_t data_scale_ = 0;  ///< Negative, in two's complement.
  UnwindRow row_;
  UnwindRow initial_;
  std::vector<UnwindRow> remembered_;
};

}  // namespace

CallFrames::CallFrames(Bytes section) : section_(section) {
  for (ByteReader reader(section, frame_section_name); !reader.at_end();) {
    auto [common_part, body] = read_record(reader);
    if (!common_part) continue;
    const Address start = body.u64();
    const std::uint64_t size = body.u64();
    entries_.push_back({start, size, *common_part, body.take(body.remaining())});
  }
}

std::optional<UnwindRow> CallFrames::row_at(Address pc) const {
  const Entry* smallest = nullptr;
  for (const Entry& entry : entries_) {
    if (pc - entry.start < entry.size && (smallest == nullptr || entry.size < smallest->size)) smallest = &entry;
  }
  if (smallest == nullptr) return std::nullopt;
  ByteReader reader(section_, frame_section_name);
  const Record common = read_record(reader.seek(smallest->common_part));
  if (common.common_part) reader.fail("an entry does not refer to a common part");
  return RowBuilder(common.body, smallest->start, pc).run({smallest->instructions, frame_section_name});
}

}  // namespace gpucore
