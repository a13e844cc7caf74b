// The lane classifier, on hand-built warps.
#include "attribution/warp_builder.hpp"
#include "support/catch.hpp"

namespace gpucore::test {
namespace {

/// One character for each lane: F is faulting, ? a candidate, . valid, and - not involved.
std::string format_verdicts(const LaneClassification& classification) {
  std::string text;
  for (const LaneAccess& lane : classification.lanes)
    text += std::string_view("F?.-").at(static_cast<std::size_t>(lane.verdict));
  return text;
}

std::string make_verdicts(char others, std::size_t first_faulting = 0, std::size_t faulting_count = 0) {
  return std::string(lanes_per_warp, others).replace(first_faulting, faulting_count, faulting_count, 'F');
}

std::string get_first_evidence(const LaneClassification& classification) {
  return format_diagnostic(classification.evidence.at(0));
}

}  // namespace

TEST_CASE("a memory map proves which lane left the buffer", "[attribution]") {
  BuiltWarp warp({.mapped_size = 4096});
  warp.set_address(7, buffer_start + 4096);
  const LaneClassification result = warp.classify();
  CHECK(format_verdicts(result) == make_verdicts('.', 7, 1));
  CHECK(result.certainty == Certainty::exact);
  CHECK(result.representative_index == 7);
}

TEST_CASE("a memory map in which every address is valid attributes nothing", "[attribution]") {
  const LaneClassification result = BuiltWarp({.mapped_size = 4096}).classify();
  CHECK(format_verdicts(result) == make_verdicts('?'));
  CHECK(result.certainty == Certainty::unknown);
}

TEST_CASE("misalignment and the end of shared memory are proved without a map", "[attribution]") {
  SECTION("misaligned") {
    BuiltWarp warp({.error_kind = AccessErrorKind::misaligned});
    warp.set_address(3, buffer_start + 2);
    CHECK(format_verdicts(warp.classify()) == make_verdicts('.', 3, 1));
    CHECK(warp.classify().certainty == Certainty::exact);
  }
  SECTION("shared") {
    BuiltWarp warp({.error_kind = AccessErrorKind::outside_window, .space = AddressSpace::shared});
    warp.set_addresses(2048 - 30 * sizeof(float));
    CHECK(format_verdicts(warp.classify()) == make_verdicts('.', 30, 2));
    CHECK(warp.classify().certainty == Certainty::exact);
  }
}

TEST_CASE("low words alone single out a lane just past a large page", "[attribution]") {
  BuiltWarp warp;
  const auto [offset, faulting_count] =
      GENERATE(table<std::uint64_t, std::size_t>({{4 * mebibyte + 40, 1}, {5 * mebibyte, 0}}));
  warp.set_address(11, buffer_start + offset);
  for (sass::LaneReplay& replay : warp.get_replays())
    replay.accesses[0].address = replay.accesses[0].address.keep_bits(sass::make_low_mask(sass::word_bits));
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?', 11, faulting_count));
}

TEST_CASE("a lane that did not execute the access is never faulting", "[attribution]") {
  BuiltWarp warp({.mapped_size = 4096});
  warp.set_address(0, 0);
  warp.get_replays()[0].participation = sass::Participation::no;
  warp.set_address(1, buffer_start + mebibyte);
  CHECK(format_verdicts(warp.classify()) == "-F" + std::string(30, '.'));
}

TEST_CASE("loaded data proves a lane and its page valid", "[attribution]") {
  BuiltWarp warp;
  warp.get_replays()[0].results = {sass::KnownBits::make_constant(1)};
  warp.set_address(9, buffer_start + 5 * mebibyte);
  CHECK(format_verdicts(warp.classify()) == make_verdicts('.', 9, 1));
  CHECK(warp.classify().certainty == Certainty::likely);
}

TEST_CASE("an outlier's evidence bounds the other lanes only if their addresses are known", "[attribution]") {
  BuiltWarp warp;
  warp.set_address(5, buffer_start + 512 * mebibyte);
  CHECK(format_verdicts(warp.classify()) == make_verdicts('.', 5, 1));
  CHECK_THAT(get_first_evidence(warp.classify()), contains("at least 512.0 MiB") && contains("within 128 bytes"));

  sass::KnownBits& address = warp.get_replays()[6].accesses[0].address;
  address = address.keep_bits(~(mebibyte - 1));
  CHECK_THAT(get_first_evidence(warp.classify()), contains("at least 512.0 MiB") && !contains("within"));
}

TEST_CASE("lanes in one page fault together, unless the instruction may have repeated", "[attribution]") {
  BuiltWarp warp;
  CHECK(format_verdicts(warp.classify()) == make_verdicts('F'));
  for (sass::LaneReplay& replay : warp.get_replays()) replay.may_have_repeated = true;
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
  CHECK_FALSE(warp.classify().representative_index);
}

TEST_CASE("in a loop, only an address that is invalid by itself is attributed", "[attribution]") {
  BuiltWarp warp;
  for (sass::LaneReplay& replay : warp.get_replays()) replay.may_have_repeated = true;
  SECTION("just past a large page, even without a base") {
    warp.remove_base();
    warp.set_addresses(buffer_start + 2 * mebibyte - 31 * sizeof(float));
    CHECK(format_verdicts(warp.classify()) == make_verdicts('?', 31, 1));
  }
  SECTION("not just past a small page") {
    warp.set_addresses(buffer_start + mebibyte - 31 * sizeof(float));
    CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
  }
  SECTION("beyond the kernel's code") {
    warp.set_addresses(kernel_entry + 3 * mebibyte);
    CHECK(format_verdicts(warp.classify()) == make_verdicts('F'));
  }
  SECTION("not before it") {
    warp.set_addresses(kernel_entry - 3 * mebibyte);
    CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
  }
}

TEST_CASE("without a base, a lane just before the argument that the others index is faulting", "[attribution]") {
  BuiltWarp warp;
  warp.remove_base();
  warp.set_addresses(buffer_start + 8 * mebibyte);
  warp.set_address(2, buffer_start - 16);
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?', 2, 1));

  // The page below can be that of another buffer, or the other lanes can index one.
  warp.add_argument(GENERATE(buffer_start - mebibyte, buffer_start + 4 * mebibyte));
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
}

TEST_CASE("lanes far below their base are faulting if another argument lies between", "[attribution]") {
  BuiltWarp warp;
  for (sass::LaneReplay& replay : warp.get_replays()) replay.may_have_repeated = true;
  warp.set_addresses(buffer_start - 513 * mebibyte);
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
  warp.add_argument(buffer_start - mebibyte);
  CHECK(format_verdicts(warp.classify()) == make_verdicts('F'));
  warp.set_addresses(buffer_start - 3 * mebibyte);
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
}

TEST_CASE("an unknown address is invalid if its whole range is beyond the kernel's code", "[attribution]") {
  BuiltWarp warp;
  for (sass::LaneReplay& replay : warp.get_replays()) replay.accesses[0].address = {};
  const auto [first, faulting_count] =
      GENERATE(table<Address, std::size_t>({{kernel_entry + mebibyte, 1}, {kernel_entry - mebibyte, 0}}));
  warp.get_replays()[4].accesses[0].range = {first, std::uint64_t{1} << 38U};
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?', 4, faulting_count));
}

TEST_CASE("without a base, a low word far from every argument's is an outlier", "[attribution]") {
  BuiltWarp warp({.error_kind = GENERATE(AccessErrorKind::unmapped, AccessErrorKind::outside_window)});
  warp.remove_base();
  warp.set_address(6, 0x3f80'0000'3f80'0018);
  for (sass::LaneReplay& replay : warp.get_replays())
    replay.accesses[0].address = replay.accesses[0].address.keep_bits(sass::make_low_mask(sass::word_bits));
  CHECK(format_verdicts(warp.classify()) == make_verdicts('.', 6, 1));
}

TEST_CASE("candidates that agree give an address, and a thread if they computed it at the access", "[attribution]") {
  BuiltWarp warp;
  for (sass::LaneReplay& replay : warp.get_replays()) replay.participation = sass::Participation::possible;
  CHECK(format_verdicts(warp.classify()) == make_verdicts('?'));
  CHECK(warp.classify().representative_index == 0);
  warp.get_context().is_address_block_local = true;
  CHECK(format_verdicts(warp.classify()) == make_verdicts('F'));
}

}  // namespace gpucore::test
