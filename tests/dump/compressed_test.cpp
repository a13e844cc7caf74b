#include <algorithm>
#include <utility>

#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/streamed_source.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"
#include "support/sample_dump.hpp"

namespace gpucore::test {
namespace {

std::string compressed(const std::string& tool, const std::string& bytes) {
  const ScratchDirectory directory;
  const CommandResult result = run_shell(tool + " -c " + shell_quoted(directory.write("plain", bytes)));
  REQUIRE(result.status == 0);
  return result.out;
}

/// `head`, then a byte many times, then `tail`. It counts the bytes that are read.
class FilledStream final : public Stream {
 public:
  FilledStream(std::string_view head, std::uint64_t fill_size, std::string_view tail, std::uint64_t& bytes_read)
      : head_(head), fill_size_(fill_size), tail_(tail), bytes_read_(bytes_read) {}

  std::size_t read(MutableBytes out) override {
    std::size_t done = take(head_, out);
    const std::size_t filled = std::min<std::uint64_t>(fill_size_, out.size() - done);
    std::fill_n(out.data() + done, filled, 'g');
    fill_size_ -= filled;
    done += filled;
    done += take(tail_, out.subspan(done));
    bytes_read_ += done;
    return done;
  }

 private:
  static std::size_t take(std::string_view& from, MutableBytes out) {
    const std::size_t count = from.copy(reinterpret_cast<char*>(out.data()), out.size());
    from.remove_prefix(count);
    return count;
  }

  std::string_view head_;
  std::uint64_t fill_size_;
  std::string_view tail_;
  std::uint64_t& bytes_read_;
};

/// Moves all that follows the first section, and makes that one longer by as much.
std::string with_room_in_first_section(std::string bytes, std::uint64_t room) {
  const std::size_t table = section_table_offset(bytes);
  write_word(bytes, table + 64 + 32, read_word(bytes, table + 64 + 32) + room);
  for (std::size_t at = table + 128; at < bytes.size(); at += 64)
    write_word(bytes, at + 24, read_word(bytes, at + 24) + room);
  write_word(bytes, 40, table + room);
  return bytes;
}

}  // namespace

TEST_CASE("A dump gives the same report however it is compressed, named or passed", "[dump][compressed]") {
  const std::string tool = GENERATE("cat", "gzip", "zstd", "pzstd", "xz", "lz4", "lz4 -l", "lzma", "bzip2");
  CAPTURE(tool);
  const std::string plain = fixture_bytes("scatter.debug.full");
  const ScratchDirectory directory;
  const std::string analyze = "gpucore analyze - --format json";
  const std::string expected = run_shell(analyze + " <" + shell_quoted(directory.write("plain", plain))).out;
  REQUIRE_THAT(expected, contains("\"slot\""));

  const std::string packed = tool == "cat" ? plain : compressed(tool + " -1", plain);
  const std::string path = directory.write("core.txt", packed);
  CHECK(run_shell(analyze + " <" + shell_quoted(path)).out == expected);
  CHECK(run_shell("cat " + shell_quoted(path) + " | " + analyze).out == expected);
  CHECK(facts_of(Dump::open(path)) == facts_of(open_bytes(plain)));
  CHECK(read_file(path) == packed);
}

TEST_CASE("Frames that follow each other, and padding, are one file", "[dump][compressed]") {
  const std::string tool = GENERATE("gzip", "zstd", "xz", "lz4", "lz4 -l", "bzip2");
  const std::string plain = build_dump(sample_spec());
  const ScratchDirectory directory;
  const std::string packed =
      compressed(tool, plain.substr(0, 1000)) + compressed(tool, plain.substr(1000)) + std::string(512, '\0');
  CHECK(facts_of(Dump::open(directory.write("dump", packed))) == facts_of(open_bytes(plain)));
}

TEST_CASE("A cut compressed dump is salvaged, and a damaged one is refused", "[dump][compressed]") {
  const std::string tool = GENERATE("gzip", "zstd", "xz", "lz4 -B4");
  CAPTURE(tool);
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  std::vector<SmSpec>& sms = spec.devices[0].sms;
  const SmSpec busy = *std::ranges::find_if(sms, [](const SmSpec& sm) { return !sm.blocks.empty(); });
  std::ranges::fill(sms, busy);
  std::string packed = compressed(tool + " -1", build_dump(spec));
  const ScratchDirectory directory;

  const Dump cut = Dump::open(directory.write("cut", packed.substr(0, packed.size() * 3 / 4)));
  CHECK(cut.truncation());
  CHECK_FALSE(cut.warps().empty());
  CHECK_THROWS_WITH(Dump::open(directory.write("stub", packed.substr(0, 12))), contains("it is truncated"));

  packed[packed.size() - (tool == "gzip" ? 8 : 1)] ^= 1;  // nothing but its last check can notice this
  CHECK_THROWS_WITH(Dump::open(directory.write("damaged", packed)), contains("data is corrupt"));
}

TEST_CASE("A compression window of 2 GiB is read, and a larger one is refused", "[dump][compressed]") {
  const ScratchDirectory directory;
  const std::string plain = build_dump(sample_spec());
  std::string frame = run_shell("cat " + shell_quoted(directory.write("plain", plain)) + " | zstd --long=31").out;
  CHECK(facts_of(Dump::open(directory.write("dump", frame))) == facts_of(open_bytes(plain)));

  constexpr std::size_t window_descriptor_offset = 5;
  frame[window_descriptor_offset] += 8;  // the exponent starts at bit 3
  CHECK_THROWS_WITH(Dump::open(directory.write("dump", frame)), contains("window is past the limit"));
}

TEST_CASE("A legacy lz4 file is read across blocks, and up to a truncation", "[dump][compressed]") {
  const ScratchDirectory directory;
  const std::string plain = run_shell("seq 1400000").out;
  const std::string blocks = compressed("lz4 -l", plain);
  CHECK((as_text(open_source(directory.write("complete", blocks))->start(UINT32_MAX)) == plain));
  const auto prefix = open_source(directory.write("truncated", blocks.substr(0, 100'000)))->start(UINT32_MAX);
  CHECK((prefix.size() > 100'000 && plain.starts_with(as_text(prefix))));
}

TEST_CASE("Global memory is skimmed, and one more pass serves a report", "[dump][compressed]") {
  constexpr std::uint64_t heap_size = 256 << 20;
  const std::vector<Address> pointees = {sample_heap + (200 << 20), sample_heap + (150 << 20),
                                         sample_heap + (100 << 20)};
  DumpSpec spec = sample_spec();
  spec.memory.resize(1);
  spec.devices[1].grids[0].parameters.assign(reinterpret_cast<const char*>(pointees.data()), 16);
  faulting_warp(spec).lanes[0].registers = {static_cast<std::uint32_t>(pointees[2]),
                                            static_cast<std::uint32_t>(pointees[2] >> 32U)};
  const std::string bytes = with_room_in_first_section(build_dump(spec), heap_size);

  std::uint64_t bytes_read = 0;
  const StreamOpener open = [&] {
    return std::make_unique<FilledStream>(std::string_view(bytes).substr(0, 64), heap_size,
                                          std::string_view(bytes).substr(64), bytes_read);
  };
  const auto source = std::make_shared<StreamedSource>(open(), open);
  const Dump dump(source);
  CHECK(bytes_read == heap_size + bytes.size());
  for (std::uint64_t offset = 17 << 20; offset < heap_size; offset += 1 << 20) REQUIRE(source->is_dropped(offset, 1));

  std::uint8_t value = 0;
  for (const Address address : pointees) {
    CHECK(dump.read_global(address, bytes_of(value)) == MemoryStatus::ok);
    CHECK(std::exchange(value, 0) == 'g');
  }
  CHECK(bytes_read < 2 * heap_size);

  // What nothing pointed at is still there to be had.
  CHECK(dump.read_global(sample_heap + (50 << 20), bytes_of(value)) == MemoryStatus::ok);
  CHECK(value == 'g');
}

TEST_CASE("A decompression bomb is not unpacked", "[dump][compressed]") {
  std::string head = build_dump(sample_spec());
  std::uint64_t bytes_read = 0;
  const auto open_endless = [&] {
    return Dump(std::make_shared<StreamedSource>(std::make_unique<FilledStream>(head, UINT64_MAX, "", bytes_read)));
  };
  SECTION("after a dump") {
    const Dump dump = open_endless();
    CHECK(dump.warps().size() == 4);
    CHECK(dump.source().size() < 32 << 20);
  }
  SECTION("that is no dump") {
    head.clear();
    CHECK_THROWS_WITH(open_endless(), contains("not a GPU core dump"));
  }
  SECTION("that claims more than a dump can have") {
    write_word(head, 40, std::uint64_t{1} << GENERATE(40U, 50U));
    CHECK_THROWS_WITH(open_endless(), contains("the limit of"));
  }
  CHECK(bytes_read < 32 << 20);
}

}  // namespace gpucore::test
