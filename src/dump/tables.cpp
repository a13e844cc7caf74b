#include "dump/tables.hpp"

#include "dump/limits.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "messages/catalog/dump.hpp"

namespace gpucore {
namespace {

using namespace dump_format;

template <class T>
std::optional<T> present_if(bool present, T value) {
  return present ? std::optional(value) : std::nullopt;
}

/// A block outside its grid shows that the grid's size is the placeholder of a cooperative launch.
void clear_placeholder_grid_sizes(Device& device) {
  for (const Sm& sm : device.sms) {
    for (const Block& block : sm.blocks) {
      if (!is_within(block.index, block.grid->grid_size)) device.grids[block.grid - device.grids.data()].grid_size = {};
    }
  }
}

class TableReader {
 public:
  TableReader(const SectionIndex& sections, const std::function<void(Diagnostic)>& add_notice)
      : sections_(sections), add_notice_(add_notice) {}

  std::vector<Device> devices() {
    const Section* table = sections_.child(0, 0, SectionType::devices);
    std::vector<DeviceRow> rows;
    try {
      rows = sections_.rows<DeviceRow>(table);
    } catch (const Error& error) {
      throw Error(ErrorKind::corrupt, format_text("its device table cannot be read: {}; copy it again", error.what()));
    }
    if (rows.empty() || rows.size() > dump_limits::devices) {
      throw Error(ErrorKind::corrupt,
                  format_text("it is corrupt: it has {}; copy it again", counted(rows.size(), "device")));
    }
    std::vector<Device> devices(rows.size());
    for (std::uint32_t i = 0; i < rows.size(); ++i) fill(devices[i], rows[i], {table->index, i});
    return devices;
  }

 private:
  /// Fills `out` from the table under `parent`. Records are filled in place, since their children point at them.
  template <class Row, class Record, class... Owner>
  void read_table(RowPlace parent, SectionType type, std::string_view noun, std::vector<Record>& out,
                  const Owner&... owner) {
    const Section* table = sections_.child(parent.table, parent.row, type);
    std::vector<Row> rows;
    try {
      rows = sections_.rows<Row>(table);
    } catch (const Error& error) {
      note_loss(messages::dump_table_skipped({std::string(noun)}, {error.what()}));
    }
    require_within_limits(type, rows.size());
    out.reserve(rows.size());
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      try {
        fill(out.emplace_back(), rows[i], {table->index, i}, owner...);
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::too_large) throw;
        out.pop_back();
        note_loss(messages::dump_row_skipped({std::string(noun)}, {error.what()}));
      }
    }
  }

  void note_loss(Diagnostic notice) {
    ++losses_;
    add_notice_(std::move(notice));
  }

  void require_within_limits(SectionType type, std::size_t rows) {
    row_count_ += rows;
    if (row_count_ > dump_limits::rows || (type == SectionType::grids && rows > dump_limits::grids_per_device)) {
      throw Error(
          ErrorKind::too_large,
          format_text("its tables are past the limit of {} grids on a device, or {} rows in all; it is probably "
                      "corrupt, so copy it again",
                      dump_limits::grids_per_device, dump_limits::rows));
    }
  }

  Extent extent(RowPlace parent, SectionType type) const {
    const Section* section = sections_.child(parent.table, parent.row, type);
    return section != nullptr ? section->extent : Extent{};
  }

  void fill(Device& device, const DeviceRow& row, RowPlace place) {
    device = {.id = row.id,
              .name = sections_.string_at(row.name),
              .chip = sections_.string_at(row.chip),
              .architecture = row.sm_major * 10 + row.sm_minor,
              .pci_bus = row.pci_bus,
              .pci_device = row.pci_device,
              .sm_count = row.sm_count,
              .warps_per_sm = row.warps_per_sm};
    read_table<ContextRow>(place, SectionType::contexts, "context", device.contexts);
    read_table<GridRow>(place, SectionType::grids, "grid", device.grids, device);
    read_table<SmRow>(place, SectionType::sms, "SM", device.sms, device);
    if (device.sms.empty() && !device.grids.empty()) note_loss(messages::dump_sm_table_missing());
    const Section* sm_table = sections_.child(place.table, place.row, SectionType::sms);
    device.records_sm_exceptions = device.sms.empty() || sm_table->row_size > offsetof(SmRow, exception);
    clear_placeholder_grid_sizes(device);
  }

  void fill(Context& context, const ContextRow& row, RowPlace place) {
    context = {row.id, row.shared_window, row.local_window, row.host_thread};
    read_table<ModuleRow>(place, SectionType::modules, "module", context.modules);
  }

  void fill(Module& module, const ModuleRow& row, RowPlace place) const {
    module = {row.handle, extent(place, SectionType::relocated_cubin), extent(place, SectionType::original_cubin)};
  }

  void fill(Grid& grid, const GridRow& row, RowPlace place, const Device& device) {
    if (!has_possible_shape(row)) throw Error(ErrorKind::corrupt, "no launch can have its shape");
    const bool known_status = row.status <= static_cast<std::uint32_t>(GridStatus::undetermined);
    grid = {.id = row.id,
            .parent_id = present_if(row.launched_from_device != 0 && row.parent_id != 0, row.parent_id),
            .entry = row.entry,
            .status = known_status ? static_cast<GridStatus>(row.status) : GridStatus::invalid,
            .grid_size = to_dim3(row.grid_size),
            .block_size = to_dim3(row.block_size),
            .cluster_size = present_if(to_dim3(row.cluster_size).volume() != 0, to_dim3(row.cluster_size)),
            .register_count = row.register_count,
            .launch_blocking = row.launch_blocking != 0,
            .host_thread = row.host_thread,
            .parameter_offset = row.parameter_offset,
            .parameters = extent(place, SectionType::parameters),
            .is_device_launch = row.launched_from_device != 0};
    if (const auto context = std::ranges::find(device.contexts, row.context, &Context::id);
        context != device.contexts.end()) {
      grid.context = &*context;
      const auto module = std::ranges::find(context->modules, row.module, &Module::handle);
      if (module != context->modules.end()) grid.module = &*module;
    }
    read_table<ConstantBankRow>(place, SectionType::constant_banks, "constant bank", grid.constant_banks);
  }

  static void fill(ConstantBank& bank, const ConstantBankRow& row, RowPlace /*place*/) {
    bank = {row.bank, row.address, row.size};
  }

  void fill(Sm& sm, const SmRow& row, RowPlace place, const Device& device) {
    sm = {.device = &device,
          .id = row.id,
          .exception = row.exception,
          .error_pc = present_if(row.has_error_pc != 0, row.error_pc),
          .target_block = present_if(row.has_target_block != 0, to_dim3(row.target_block)),
          .exception_text = sections_.string_at(row.exception_text)};
    const std::uint64_t earlier_losses = losses_;
    read_table<BlockRow>(place, SectionType::blocks, "block", sm.blocks, sm);
    if (!sm.blocks.empty() && sections_.is_placed(*sections_.child(place.table, place.row, SectionType::blocks))) {
      for (Block& block : sm.blocks) block.sm_id = sm.id;
    }
    sm.has_all_warps = losses_ == earlier_losses && (!sections_.truncation() || sections_.truncation()->has_all_warps);
  }

  void fill(Block& block, const BlockRow& row, RowPlace place, const Sm& sm) {
    const auto grid = std::ranges::find(sm.device->grids, row.grid_id, &Grid::id);
    if (grid == sm.device->grids.end()) {
      throw Error(ErrorKind::corrupt, format_text("its grid, {}, is not in the dump", row.grid_id));
    }
    if (!is_possible_block_index(to_dim3(row.index), grid->grid_size)) {
      throw Error(ErrorKind::corrupt, format_text("its index, {}, is outside its grid", to_text(to_dim3(row.index))));
    }
    if (sections_.child(place.table, place.row, SectionType::warps) == nullptr) {
      throw Error(ErrorKind::corrupt, "it has no table of warps");
    }
    const Dim3 own_cluster_size = to_dim3(row.cluster_size);
    block = {
        .sm = &sm,
        .grid = &*grid,
        .index = to_dim3(row.index),
        .cluster_index = present_if(grid->cluster_size.has_value(), to_dim3(row.cluster_index)),
        .cluster_size = grid->cluster_size && own_cluster_size.volume() != 0 ? own_cluster_size : grid->cluster_size,
        .shared_memory = extent(place, SectionType::shared_memory)};
    read_table<WarpRow>(place, SectionType::warps, "warp", block.warps, block);
  }

  void fill(Warp& warp, const WarpRow& row, RowPlace place, const Block& block) const {
    warp = {.block = &block,
            .id = row.id,
            .valid_lanes = row.valid_lanes,
            .active_lanes = row.active_lanes,
            .lanes_in_syscall = row.lanes_in_syscall,
            .at_breakpoint = row.at_breakpoint != 0,
            .error_pc = present_if(row.has_error_pc != 0, row.error_pc),
            .shared_size = present_if(row.shared_size != absent, row.shared_size),
            .barrier = sections_.string_at(row.barrier_text),
            .table = place.table,
            .row = place.row};
  }

  const SectionIndex& sections_;
  const std::function<void(Diagnostic)>& add_notice_;
  std::uint64_t row_count_ = 0;
  std::uint64_t losses_ = 0;
};

}  // namespace

std::vector<Device> read_devices(const SectionIndex& sections, const std::function<void(Diagnostic)>& add_notice) {
  return TableReader(sections, add_notice).devices();
}

}  // namespace gpucore
