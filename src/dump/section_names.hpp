// What the writers of dumps share.
#pragma once

#include <elf.h>

#include <span>
#include <string_view>

#include "formats/dump_rows.hpp"

namespace gpucore {

/// For any type but SectionType::strings.
std::string_view get_section_name(dump_format::SectionType type);

/// Stores the count of `sections` and the index of their names, in the null section if the header cannot hold them.
void set_section_count(Elf64_Ehdr& header, std::span<Elf64_Shdr> sections, std::uint32_t names_index);

}  // namespace gpucore
