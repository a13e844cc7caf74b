#include "symbols/build_advice.hpp"

#include <elf.h>

#include "formats/cubin_records.hpp"
#include "io/byte_reader.hpp"
#include "messages/catalog/fault_report.hpp"
#include "symbols/names/region_names.hpp"

namespace gpucore {

std::optional<std::uint32_t> ptx_architecture(const Cubin& cubin) {
  const auto header = ByteReader(cubin.image(), "the cubin's header").read<Elf64_Ehdr>();
  const Bytes note = cubin.section_bytes(cubin_format::build_note_section);
  std::uint32_t architecture = 0;
  if (header.e_ident[EI_ABIVERSION] < cubin_format::abi_with_moved_architecture) {
    architecture = static_cast<std::uint8_t>(header.e_flags >> 16);
  } else if (note.size() > cubin_format::build_note_ptx_architecture_offset) {
    architecture = note[cubin_format::build_note_ptx_architecture_offset];
  }
  return architecture != 0 ? std::optional(architecture) : std::nullopt;
}

Diagnostic make_missing_lines_advice(const Cubin& cubin, std::string_view kernel) {
  if (const std::optional<Region> region = region_named(kernel)) {
    return messages::build_region_with_lines({std::string(region->line_flags)});
  }
  const std::uint32_t ptx_target = ptx_architecture(cubin).value_or(cubin.architecture());
  if (ptx_target == cubin.architecture()) return messages::build_with_lines({});
  return messages::build_with_lines(make_phrase(messages::compiled_from_ptx({ptx_target}, {cubin.architecture()})));
}

}  // namespace gpucore
