#include "dump/global_memory.hpp"

#include <elf.h>

#include "dump/limits.hpp"
#include "dump/salvage/row_tests.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "io/streamed_source.hpp"

namespace gpucore {
namespace {

using dump_format::DeviceRow;

constexpr std::uint64_t page_size = PageStore::page_size;

/// `page` starts at a multiple of the page size, so that no row that is looked for crosses its end.
std::optional<std::uint64_t> find_device_row(Bytes page) {
  for (std::size_t at = sizeof(Elf64_Ehdr); at + DeviceRow::oldest_size <= page.size();
       at += dump_format::memory_granule) {
    if (looks_like_device(to_row<DeviceRow>(page.subspan(at, DeviceRow::oldest_size)))) return at;
  }
  return std::nullopt;
}

bool starts_with_devices(const ByteSource& source) {
  return find_device_row(source.start(sizeof(Elf64_Ehdr) + DeviceRow::oldest_size)).has_value();
}

/// Every cubin's section table and every warp has the 64-bit number 1 in it, and most of a heap does not.
bool may_be_past_memory(Bytes page) {
  using namespace std::string_view_literals;
  return as_text(page).find("\1\0\0\0\0\0\0\0"sv) != std::string_view::npos;
}

/// Follows what may be pointers, within a budget.
class ReadPlanner {
 public:
  ReadPlanner(const Dump& dump, const StreamedSource& source) : dump_(dump), source_(source) {}

  void plan() {
    for (const Device& device : dump_.devices()) {
      for (const Grid& grid : device.grids) {
        for (const ConstantBank& bank : grid.constant_banks) expect(bank.address, bank.size);
        expect_pointees(grid.parameters);
      }
    }
    std::size_t warps = 0;
    for (const Warp* warp : dump_.warps()) {
      const bool is_telling = warp->error_pc || warp->at_breakpoint || warp->lanes_in_syscall != 0;
      if (is_telling && ++warps <= max_warps) expect_pointees(*warp);
    }
    // An assert's record is at the start of a region.
    for (const MemoryRegion& region : dump_.memory_map()) expect(region.address, 1);
  }

 private:
  static constexpr std::uint64_t budget = 64 << 20;
  static constexpr std::size_t max_warps = 8;
  static constexpr std::uint64_t pointee_size = 256;
  static constexpr std::uint64_t max_scanned_size = 32 << 10;

  void expect(Address address, std::uint64_t size) {
    const MemoryRegion* region = dump_.region_at(address);
    if (region == nullptr || spent_ >= budget) return;
    spent_ += source_.expect(region->extent.offset + (address - region->address), std::min(size, page_size));
  }

  void expect_pointees(Bytes bytes) {
    for (ByteReader reader(bytes, "memory"); reader.remaining() >= sizeof(Address);) expect(reader.u64(), pointee_size);
  }

  void expect_pointees(Extent extent) {
    if (extent.size > max_scanned_size ||
        source_.size_up_to(extent.offset + extent.size) < extent.offset + extent.size) {
      return;
    }
    expect_pointees(source_.copy(extent.offset, extent.size));
  }

  void expect_pointees(const Warp& warp) {
    for (const Thread& thread : dump_.threads(warp)) {
      for (const auto* words : {&thread.registers, &thread.uniform_registers}) {
        expect_pointees({reinterpret_cast<const std::uint8_t*>(words->data()), words->size() * sizeof(std::uint32_t)});
      }
      expect_pointees(thread.local_memory.extent);
    }
  }

  const Dump& dump_;
  const StreamedSource& source_;
  std::uint64_t spent_ = 0;
};

}  // namespace

void skim_global_memory(const ByteSource& source, std::uint64_t section_table_offset) {
  const StreamedSource* streamed = source.streamed();
  if (streamed == nullptr) return;
  const auto is_end_of_memory = [&](std::uint64_t offset, Bytes page) {
    if (!find_device_row(page)) return false;
    if (section_table_offset > offset + dump_limits::state_size) {
      throw Error(ErrorKind::too_large,
                  format_text("it has more than the limit of {} after its global memory; decompress it to a file first",
                              byte_size(dump_limits::state_size)));
    }
    return true;
  };
  if (!is_end_of_memory(0, source.start(page_size))) streamed->skim(section_table_offset, is_end_of_memory);
}

std::optional<std::uint64_t> find_device_table(const ByteSource& source, std::uint64_t section_table_offset) {
  if (starts_with_devices(source)) return sizeof(Elf64_Ehdr);
  const std::uint64_t lowest = section_table_offset - std::min(section_table_offset, dump_limits::state_size);
  std::vector<std::uint8_t> buffer(page_size);
  // Backwards, since there is far less after the table than before it. Most full dumps are cut inside their global
  // memory, so the search gives up where it has gone further than a cubin reaches with no sign of one.
  std::uint64_t end = source.size_up_to(section_table_offset);
  for (std::uint64_t last_sign = end; end > lowest && last_sign - end < dump_limits::cubin_size;) {
    const std::uint64_t start = (end - 1) / page_size * page_size;
    if (source.streamed() != nullptr && source.streamed()->is_dropped(start, 1)) break;
    const MutableBytes page = MutableBytes(buffer).first(end - start);
    source.read(start, page);
    if (const auto found = find_device_row(page)) return start + *found;
    if (may_be_past_memory(page)) last_sign = start;
    end = start;
  }
  return std::nullopt;
}

void expect_likely_reads(const Dump& dump, const StreamedSource& source) { ReadPlanner(dump, source).plan(); }

}  // namespace gpucore
