// The interface between NVTX 3 and an injected tool.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gpucore::nvtx_abi {

using Callback = void (*)();

/// NvtxExportTableCallbacks, which has the export table id `callback_tables_id`.
struct CallbackTables {
  std::size_t size;
  int (*get_module_table)(int module, Callback*** slots, unsigned* slot_count);
};
inline constexpr std::uint32_t callback_tables_id = 1;

struct CallbackId {
  int module;
  unsigned index;
};
inline constexpr CallbackId range_push_ex{1, 8}, range_push_ascii{1, 9}, range_push_wide{1, 10}, range_pop{1, 11};
inline constexpr CallbackId domain_range_push_ex{5, 4}, domain_range_pop{5, 5}, domain_register_string_ascii{5, 10};

/// nvtxEventAttributes_t
struct EventAttributes {
  std::uint16_t version, size;
  std::array<std::uint32_t, 7> category_color_and_payload;
  std::int32_t message_type;
  const char* message;
};
static_assert(sizeof(EventAttributes) == 48);
inline constexpr std::int32_t ascii_message = 1, registered_message = 3;

}  // namespace gpucore::nvtx_abi
