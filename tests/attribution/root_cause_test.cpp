// The root causes of an unmapped access, on hand-built warps.
#include "analysis/root_cause/global_causes.hpp"
#include "attribution/warp_builder.hpp"
#include "io/format.hpp"
#include "messages/message.hpp"
#include "support/catch.hpp"

namespace gpucore::test {
namespace {

using Causes = std::vector<RootCause>;
using enum RootCause;

constexpr Address non_pie_heap = 0x3f40'0000;
constexpr Address memory_pool_start = 0x3'0200'0000;

Explanation explain_warp(BuiltWarp& warp) {
  const LaneClassification result = warp.classify();
  const LaneAccess& lane = result.lanes.at(result.representative_index.value());
  return explain_global_access(warp.get_context(), make_global_access(warp.get_context(), result.lanes, lane));
}

/// Every lane accesses the page at `offset` from the argument.
Causes find_causes(const WarpOptions& options, std::int64_t offset, bool is_loaded_index = false) {
  BuiltWarp warp(options);
  warp.set_addresses(options.argument + offset);
  for (sass::LaneReplay& replay : warp.get_replays()) {
    if (is_loaded_index) replay.accesses[0].sources.push_back({kernel_entry - mebibyte});
  }
  return explain_warp(warp).root_causes;
}

std::string format_cause(const Explanation& explanation) {
  return join_strings(format_diagnostics(explanation.diagnostics, DiagnosticKind::cause), "");
}

}  // namespace

TEST_CASE("an address that can be inside its buffer lists a free among its causes", "[root_cause]") {
  constexpr std::int64_t offset = 11 * mebibyte;
  CHECK(find_causes({.sm_count = 8, .faulting_sm_count = 8}, offset, true) == Causes{use_after_free, invalid_index});
  CHECK(find_causes({.sm_count = 8, .faulting_sm_count = 8}, offset) == Causes{use_after_free, buffer_overrun});
  CHECK(find_causes({.sm_count = 8}, offset, true) == Causes{invalid_index, use_after_free});
  CHECK(find_causes({}, offset, true) == Causes{invalid_index, use_after_free, buffer_overrun});
}

TEST_CASE("the cause's sentence states every root cause", "[root_cause]") {
  BuiltWarp warp({.sm_count = 8, .faulting_sm_count = 8});
  warp.set_addresses(buffer_start + 11 * mebibyte);
  CHECK(format_cause(explain_warp(warp)) ==
        "The address, data[2883584], faulted, and the dump does not show where the buffer ends. Most likely the buffer "
        "was freed before the kernel ran; otherwise the accesses overrun a buffer that is too small for them.");
}

TEST_CASE("an address at the start of a large page at a round offset is an overrun only if few SMs faulted",
          "[root_cause]") {
  CHECK(find_causes({.sm_count = 8}, 10 * mebibyte) == Causes{buffer_overrun, use_after_free});
  CHECK(find_causes({.sm_count = 8, .faulting_sm_count = 8}, 10 * mebibyte) == Causes{use_after_free, buffer_overrun});
}

TEST_CASE("the grid's other warps tell an overrun from a freed buffer", "[root_cause]") {
  BuiltWarp warp;
  warp.set_addresses(buffer_start + 4 * mebibyte);
  const LaneClassification result = warp.classify();
  GlobalAccess access = make_global_access(warp.get_context(), result.lanes, result.lanes.front());
  const auto explain_access = [&] { return explain_global_access(warp.get_context(), access); };
  REQUIRE(explain_access().root_causes == Causes{buffer_overrun, use_after_free});
  SECTION("one accessed the page below") {
    access.other_warps.valid_address = buffer_start + 4 * mebibyte - 128;
    CHECK(explain_access().root_causes == Causes{buffer_overrun});
  }
  SECTION("one faulted in the buffer's first page") {
    access.other_warps.lowest_faulting_address = buffer_start + 4096;
    CHECK(explain_access().root_causes == Causes{use_after_free, host_pointer});
  }
  SECTION("one faulted at an earlier page boundary") {
    access.address = buffer_start + 5 * mebibyte;
    access.other_warps.lowest_faulting_address = buffer_start + 2 * mebibyte;
    CHECK(explain_access().root_causes.at(0) == buffer_overrun);
    CHECK_THAT(format_cause(explain_access()), contains(hex(buffer_start + 2 * mebibyte)));
  }
}

TEST_CASE("every SM can overrun the end of one buffer", "[root_cause]") {
  const WarpOptions options{.argument = buffer_start + 2 * mebibyte - 8192, .sm_count = 8, .faulting_sm_count = 8};
  CHECK(find_causes(options, 8192) == Causes{buffer_overrun, use_after_free});
}

TEST_CASE("a buffer that is mapped, or that cannot hold the address, was not freed", "[root_cause]") {
  CHECK(find_causes({.mapped_size = 4096}, 4096) == Causes{buffer_overrun});
  CHECK(find_causes({.mapped_size = 4096}, 11 * mebibyte) == Causes{invalid_index, buffer_overrun});
  CHECK(find_causes({}, 1025 * mebibyte, true) == Causes{invalid_index});
  CHECK(find_causes({}, -512, true) == Causes{invalid_index, buffer_overrun});
}

TEST_CASE("an unmapped pointer can be freed, of the host, or of a peer GPU", "[root_cause]") {
  CHECK(find_causes({}, 0) == Causes{use_after_free, host_pointer});
  CHECK(find_causes({.argument = buffer_start + 0x1010}, 0) == Causes{host_pointer, use_after_free});
  CHECK(find_causes({.argument = buffer_start + 2 * mebibyte - 4080}, 9216) ==
        Causes{host_pointer, buffer_overrun, use_after_free});
  CHECK(find_causes({.device_count = 2}, 0) == Causes{use_after_free, host_pointer, invalid_pointer});
}

TEST_CASE("a host pointer is recognised in the heap and on the stack", "[root_cause]") {
  CHECK(find_causes({.argument = pie_heap + mebibyte}, 0) == Causes{host_pointer});
  CHECK(find_causes({.argument = non_pie_heap + mebibyte, .context_id = non_pie_heap}, 0) ==
        Causes{host_pointer, invalid_pointer});
  CHECK(find_causes({.argument = 0x7ffd'1234'0000}, 0) == Causes{host_pointer});
}

TEST_CASE("a device pointer is not called a host pointer because of its range", "[root_cause]") {
  SECTION("a memory pool above a non-PIE heap") {
    CHECK(find_causes({.argument = memory_pool_start, .context_id = non_pie_heap, .sm_count = 8}, 32 * mebibyte) ==
          Causes{buffer_overrun, use_after_free});
  }
  SECTION("without address randomisation") {
    CHECK(find_causes({.argument = 0x7ffd'0000'0000, .entry = 0x7ffe'0000'0000, .sm_count = 8}, 2 * mebibyte) ==
          Causes{buffer_overrun, use_after_free});
  }
  SECTION("a base through which a lane has loaded data") {
    BuiltWarp warp({.argument = pie_heap + mebibyte});
    warp.get_replays()[0].results = {sass::KnownBits::make_constant(1)};
    warp.set_address(31, pie_heap + 4 * mebibyte + 0x12340);
    CHECK(explain_warp(warp).root_causes == Causes{invalid_index, buffer_overrun});
  }
  SECTION("an index that leads into the host's heap") {
    CHECK(find_causes({}, static_cast<std::int64_t>(pie_heap - buffer_start)) == Causes{invalid_index});
  }
}

TEST_CASE("a wrapped index is given in elements of the right size", "[root_cause]") {
  BuiltWarp warp;
  warp.set_addresses(buffer_start - (sizeof(float) << 31U));
  CHECK(explain_warp(warp).root_causes == Causes{integer_overflow, invalid_index});
  CHECK_THAT(format_cause(explain_warp(warp)), contains("data[-2147483648]") && contains("index 2147483648 of 4-byte"));

  const std::vector<PointerArgument> untyped = {{"arg0", buffer_start}};
  warp.get_context().pointers = untyped;
  warp.get_context().size = 16;
  warp.set_addresses(buffer_start - (std::uint64_t{2} << 31U));
  CHECK_THAT(format_cause(explain_warp(warp)), contains("index 2147483648 of 2-byte"));
}

TEST_CASE("of two arguments with one value, the address is named after the one that the code used", "[root_cause]") {
  BuiltWarp warp;
  warp.set_addresses(buffer_start + 11 * mebibyte);
  const std::uint64_t used_offset = warp.get_replays()[0].accesses[0].base_parameter.value();
  const std::vector<PointerArgument> pointers = {
      {.name = "keys", .address = buffer_start, .bank_offset = used_offset - sizeof(Address)},
      {.name = "values", .address = buffer_start, .bank_offset = used_offset}};
  warp.get_context().pointers = pointers;
  CHECK_THAT(format_cause(explain_warp(warp)), contains("values + 11534336 bytes"));
}

TEST_CASE("an untraced address can be an element of a null array, or a fill pattern", "[root_cause]") {
  const auto explain_address = [](Address context_id, Address address) {
    BuiltWarp warp({.context_id = context_id});
    warp.remove_base();
    warp.set_addresses(address);
    return explain_warp(warp).root_causes;
  };
  CHECK(explain_address(pie_heap, 8 * mebibyte) == Causes{null_pointer, invalid_pointer});
  CHECK(explain_address(pie_heap, 0xcdcd'cdcd'cdcd'cdd0) == Causes{invalid_pointer});
  CHECK(explain_address(pie_heap, 0xffff'ffff'ffff'fff0).front() != invalid_pointer);
  CHECK(explain_address(non_pie_heap, 8 * mebibyte) == Causes{null_pointer, host_pointer});
  CHECK(explain_address(non_pie_heap, non_pie_heap + mebibyte) == Causes{host_pointer, invalid_pointer});
}

TEST_CASE("a null argument is named, however large the index", "[root_cause]") {
  BuiltWarp warp({.argument = 0});
  warp.set_addresses(300 * mebibyte);
  CHECK(explain_warp(warp).root_causes == Causes{null_pointer});
  CHECK(format_cause(explain_warp(warp)) == "The argument data is null.");
}

}  // namespace gpucore::test
