#include <cstring>

#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/opened_fixture.hpp"
#include "support/reports.hpp"
#include "values/argument_types/inferred_type.hpp"
#include "values/argument_types/triton_names.hpp"
#include "values/describe.hpp"
#include "values/gpu_memory.hpp"

namespace gpucore::test {
namespace {

constexpr std::uint8_t junk_byte = 0xa5;

/// The compiler lays these out, so they share nothing with the tables under test.
struct TestDivider {
  std::uint32_t divisor, multiplier, shift;
};

template <int OperandCount>
struct TestOffsetCalculator {
  std::int32_t dims;
  TestDivider sizes[25];
  std::uint32_t strides[25][OperandCount];
};

template <class Index>
struct TestTensorInfo {
  Address data;
  Index sizes[25];
  Index strides[25];
  std::int32_t dims;
};

template <class Struct>
Struct make_uninitialised() {
  Struct value;
  std::memset(&value, junk_byte, sizeof value);
  return value;
}

/// The summary of an argument of a kernel that reads each byte as `read` says.
template <class Struct>
std::string summarise_argument(const std::string& type_name, Struct argument, ConstantRead read = ConstantRead::none,
                               PaddingPolicy padding = PaddingPolicy::omit) {
  static const OpenedFixture opened("scatter.lineinfo.lite");  // its grid has 4 blocks
  TypeStore store;
  const Bytes bytes = bytes_of(argument);
  const std::vector<ConstantRead> reads(bytes.size(), read);
  Value value{.type = &store.add({.name = type_name}), .bytes = {bytes.begin(), bytes.end()}};
  infer_argument_type(
      {opened.dump, opened.grid(), store, type_name, bytes}, [&]() -> const auto& { return reads; }, padding, value);
  const Variable variable = describe("", value, GlobalMemory(opened.dump), {.summary_width = 1000});
  return variable.value.value_or("absent");
}

std::string join_triton_names(const std::vector<std::string>& lines, std::string_view slot_letters) {
  std::vector<TritonSlot> slots;
  for (const char letter : slot_letters) {
    slots.push_back(letter == 'p' ? TritonSlot::pointer : letter == '0' ? TritonSlot::null_word : TritonSlot::number);
  }
  std::string text;
  for (const std::string& name : match_triton_parameters(lines, slots)) text += (name.empty() ? "?" : name) + " ";
  return text;
}

}  // namespace

TEMPLATE_TEST_CASE("a TensorInfo shows only its initialised dimensions", "[values]", std::uint32_t, std::uint64_t) {
  auto info = make_uninitialised<TestTensorInfo<TestType>>();
  const std::string name =
      std::string("at::cuda::detail::TensorInfo<float const, unsigned ") + (sizeof(TestType) == 4 ? "int>" : "long>");
  CHECK(summarise_argument(name, info) == "absent");

  info.data = 0x7f0000001000;
  info.dims = 2;
  info.sizes[0] = 4096;
  info.sizes[1] = info.strides[0] = 512;
  info.strides[1] = 1;
  CHECK(summarise_argument(name, info) == "{data = 0x7f0000001000, sizes = {4096, 512}, strides = {512, 1}, dims = 2}");
  CHECK(summarise_argument("at::cuda::detail::TensorInfo<float, short>", info) == "absent");
}

TEST_CASE("an elementwise kernel's captures give its operands and strides", "[values]") {
  struct Captures {
    TestOffsetCalculator<3> offsets;
    Address data[3];
    Address functor[2];
  };
  auto captures = make_uninitialised<Captures>();
  captures.offsets.dims = 1;
  captures.offsets.sizes[0] = {200000, 0x4f8b588f, 18};
  std::ranges::copy(std::array{4U, 0U, 8U}, captures.offsets.strides[0]);
  std::ranges::copy(std::array<Address, 3>{0x1000, 0x2000, 0}, captures.data);
  const std::string name = "at::native::gpu_kernel_impl_nocast<Add>(Iterator&, Add const&)::{lambda(int)#1}";
  CHECK(summarise_argument(name, captures) ==
        "{data = {0x1000, 0x2000, 0x0}, offset_calc = {sizes = {200000}, strides = {{4, 0, 8}}}}");

  CHECK(summarise_argument("at::native::_cuda_scatter_gather_internal_kernel<true, float, "
                           "long>::operator()<Add>(Iterator&)::{lambda(int)#1}",
                           captures) ==
        "{index_ptr = 0x1000, offset_calc = {sizes = {200000}, strides = {{4, 0, 8}}}}");

  ++captures.offsets.sizes[0].multiplier;
  CHECK(summarise_argument(name, captures) == "absent");
}

TEST_CASE("a reduction's members are found after a prefix of any size", "[values]") {
  const auto summarise_reduction = []<std::size_t PrefixSize>(std::integral_constant<std::size_t, PrefixSize>) {
    struct Reduction {
      std::uint8_t prefix[PrefixSize];
      TestOffsetCalculator<1> input;
      TestOffsetCalculator<2> output;
      Address source, destinations[2], buffers[3];
      std::int64_t base_index;
      bool accumulates, is_final;
      std::int32_t output_count;
    };
    auto reduction = make_uninitialised<Reduction>();
    reduction.input.dims = reduction.output_count = 1;
    reduction.input.sizes[0] = {8192, 1, 13};
    reduction.input.strides[0][0] = 4;
    reduction.output.dims = 0;
    reduction.source = reduction.destinations[0] = 0x1000;
    std::ranges::fill(reduction.buffers, 0);
    reduction.base_index = 0;
    reduction.accumulates = reduction.is_final = true;
    return summarise_argument("at::native::ReduceOp<float, Sum, unsigned int, float, 4, 4>", reduction);
  };
  const std::string summary = summarise_reduction(std::integral_constant<std::size_t, 72>());
  CHECK_THAT(summary, contains("{src = 0x1000, dst = {0x1000}, acc_buf = 0x0"));
  CHECK_THAT(summary, contains("input_calc = {sizes = {8192}, strides = {{4}}}, output_calc = {dims = 0}"));
  CHECK(summarise_reduction(std::integral_constant<std::size_t, 76>()) == summary);
}

TEST_CASE("a tensor list shows the tensors that the grid's blocks use", "[values]") {
  struct TensorList {
    Address addresses[2][64];
    std::int64_t lengths[64];
    std::uint8_t block_tensors[320];
    std::int32_t block_chunks[320];
    std::int32_t first_tensor;
  };
  auto list = make_uninitialised<TensorList>();
  std::ranges::copy(std::array<std::uint8_t, 4>{0, 0, 1, 1}, list.block_tensors);
  for (Address i = 0; i < 4; ++i) list.addresses[i / 2][i % 2] = 0x100 * (i + 1);
  list.lengths[0] = list.lengths[1] = 70000;
  CHECK(summarise_argument("at::native::(anonymous namespace)::TensorListMetadata<2>", list) ==
        "{addresses = {{0x100, 0x200}, {0x300, 0x400}}, numel_for_tensor = {70000, 70000}}");
}

TEST_CASE("of the words that only an indexed load can reach, a report shows the pointers", "[values]") {
  struct Table {
    std::uint32_t count, padding;
    Address entry;
  };
  auto table = make_uninitialised<Table>();
  table.count = 7;
  table.entry = 0x55d0'1234'5670;
  CHECK(summarise_argument("Table", table, ConstantRead::possible) == "{+8 = 0x55d012345670 (likely a host pointer)}");
  CHECK_THAT(summarise_argument("Table", table, ConstantRead::possible, PaddingPolicy::mark),
             contains("+0 = 7 (possibly unread), +4 = 0xa5a5a5a5"));
  CHECK(summarise_argument("Table", table) == "absent");
}

TEST_CASE("an array argument is typed from its name, if its size agrees", "[values]") {
  const std::array<Address, 2> pointers = {0x1000, 0};
  CHECK(summarise_argument("std::array<char*, 2ul>", pointers) == "{0x1000, 0x0}");
  CHECK(summarise_argument("at::detail::Array<int, 4>", pointers) == "{4096, 0, 0, 0}");
  CHECK(summarise_argument("std::array<char*, 3ul>", pointers) == "absent");
}

TEST_CASE("a CUtensorMap argument is decoded, unless it is malformed", "[values]") {
  const auto summarise_map = [](std::string_view name) {
    return only_fault(report_of(name)).kernel.arguments.at(0).value.value_or("absent");
  };
  CHECK_THAT(summarise_map("pipelines-oversized_map.lineinfo.lite"),
             contains("extents = {32, 1073741824}, byte_strides = {4, 128}, box = {32, 8}}"));
  CHECK_THAT(summarise_map("pipelines-empty_map.lineinfo.lite"), !contains("extents"));
}

TEST_CASE("a char pointer to binary data can be shown without a string", "[values]") {
  struct RepeatedByte : Target {
    std::uint8_t byte = 0;
    MemoryStatus read(SpaceAddress /*address*/, MutableBytes out) const override {
      std::ranges::fill(out, byte);
      return MemoryStatus::ok;
    }
  } memory;
  TypeStore store;
  const Value pointer = value_of(store.pointer_to(known_type("char")), 0x1000);
  memory.byte = junk_byte;
  CHECK(describe("", pointer, memory, {.shows_binary_strings = false}).value == "0x1000");
  CHECK(describe("", pointer, memory).value != "0x1000");
  memory.byte = 'a';
  CHECK_THAT(*describe("", pointer, memory, {.shows_binary_strings = false}).value, contains("0x1000 \"aaa"));
}

TEST_CASE("a Triton argument is named only if one parameter can be its own", "[values]") {
  const std::vector<std::string> source = {
      "def scale_rows(",
      "    rows, bias,  # bias * 2, (",
      "    out, row_stride, column_stride: tl.int32, BLOCK: tl.constexpr = (1, 2),",
      "):",
      "    '''out * rows",
      "is not code'''",
      "    offsets = tl.program_id(0) * row_stride + tl.arange(0, BLOCK) * column_stride",
      "    bias = tl.load(bias)",
      "    tl.store(out + offsets, tl.load(rows + offsets) + 2 * bias)",
      "def other(out): return out * 2",
  };
  CHECK(join_triton_names(source, "pppnn00") == "rows bias out row_stride column_stride ? ? ");
  CHECK(join_triton_names(source, "pppnn") == "rows bias out row_stride column_stride ");
  CHECK(join_triton_names(source, "pppn00") == "rows bias out ? ? ? ");  // one stride is 1
  CHECK(join_triton_names(source, "ppnn00") == "? ? ? ? ? ? ");          // one pointer is None
  CHECK(join_triton_names(source, "ppppnn0") == "? ? ? ? ? ? ? ");       // the file has changed
  CHECK(join_triton_names({"def f(a, shape):", "    tl.load(a + shape[0])"}, "pn") == "? ? ");
  CHECK(join_triton_names({"def f(*arguments):", "    pass"}, "p") == "? ");
  CHECK(join_triton_names({"def f(a, b"}, "pp") == "? ? ");
}

}  // namespace gpucore::test
