// The layouts of the structs that PyTorch passes to its kernels. A cubin without DWARF has only their names.
// They were checked against the arguments of PyTorch 2.11. Members have their natural alignment.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace gpucore::argument_format {

inline constexpr unsigned max_dimensions = 25;
inline constexpr unsigned max_operands = 8;
inline constexpr unsigned max_blocks_per_launch = 320;

/// `Member::count` of an array with one element for each operand.
inline constexpr unsigned operand_count = 0xffff;

/// `Member::count` of an array whose capacity `Layout::tensor_capacities` gives.
inline constexpr unsigned tensor_capacity = 0xfffe;

enum class MemberKind {
  scalar,
  array,
  operand_table,  ///< One array for each operand.

  /// An int `dims`; 25 dividers of the index type; and 25 rows of `count` strides. A divider of 32 bits is a size, a
  /// multiplier and a shift, and any other is only a size.
  offset_calculator,
};

struct Member {
  std::string_view name;
  std::string_view type;  ///< "$1" stands for the struct's template argument 1, and "$0*" for a pointer to argument 0.
  MemberKind kind = MemberKind::scalar;
  unsigned count = 1;

  /// The member that says how many elements are initialised. If that is an array, it has an element index for each
  /// block of the grid.
  std::string_view length_member;
  bool is_shown = true;
};

/// Which part of the struct the members describe.
enum class Coverage { all, prefix, suffix };

struct Layout {
  std::string_view name;  ///< The last component with template arguments, without them.
  std::span<const Member> members;
  Coverage coverage = Coverage::all;
  bool is_lambda = false;  ///< The struct is a lambda in the function or functor `name`, with these captures.
  std::string_view operand_count_argument;         ///< Such as "$0". If empty, the count follows from the size.
  std::array<std::uint16_t, 5> tensor_capacities;  ///< By operand count, from 1.
};

using enum MemberKind;

inline constexpr Member tensor_info[] = {
    {"data", "$0*"},
    {"sizes", "$1", array, max_dimensions, "dims"},
    {"strides", "$1", array, max_dimensions, "dims"},
    {"dims", "int"},
};

inline constexpr Member offset_calculator_argument[] = {{"", "$1", offset_calculator, operand_count}};

inline constexpr Member elementwise_captures[] = {
    {"offset_calc", "unsigned int", offset_calculator, operand_count},
    {"data", "void*", array, operand_count},
};

inline constexpr Member index_captures[] = {
    {"offset_calc", "unsigned int", offset_calculator, 3},
    {"out_ptr", "void*"},
    {"in_ptr", "void*"},
    {"num_indices", "int"},
    {"index_ptrs", "void*", array, max_dimensions, "num_indices"},
    {"sizes", "long", array, max_dimensions, "num_indices"},
    {"strides", "long", array, max_dimensions, "num_indices"},
};

inline constexpr Member scatter_gather_captures[] = {
    {"offset_calc", "unsigned int", offset_calculator, 3},
    {"index_ptr", "void*"},
};

inline constexpr Member scatter_fill_captures[] = {
    {"offset_calc", "unsigned int", offset_calculator, 2},
    {"index_ptr", "void*"},
};

inline constexpr Member reduce_op[] = {
    {"input_calc", "$2", offset_calculator, 1},
    {"output_calc", "$2", offset_calculator, 2},
    {"src", "void*"},
    {"dst", "void*", array, 2, "noutputs"},
    {"acc_buf", "void*"},
    {"cta_buf", "void*"},
    {"semaphores", "int*"},
    {"base_idx", "long"},
    {"accumulate", "bool"},
    {"final_output", "bool"},
    {"noutputs", "int"},
};

inline constexpr Member tensor_addresses = {"addresses", "void*", operand_table, tensor_capacity, "block_to_tensor"};
inline constexpr Member tensor_lengths = {"numel_for_tensor", "long", array, tensor_capacity, "block_to_tensor"};
inline constexpr Member block_tensors = {"block_to_tensor", "unsigned char", array, max_blocks_per_launch, "", false};
inline constexpr Member block_chunks = {"block_to_chunk", "int", array, max_blocks_per_launch, "", false};

/// Only some callers initialise it.
inline constexpr Member first_tensor = {"start_tensor_this_launch", "int", scalar, 1, "", false};

inline constexpr Member tensor_list[] = {tensor_addresses, tensor_lengths, block_tensors, block_chunks, first_tensor};

inline constexpr Member scalar_tensor_list[] = {
    tensor_addresses, tensor_lengths, {"scalar_vals", "$0", array, tensor_capacity, "block_to_tensor"},
    block_tensors,    block_chunks,
};

/// Some optimisers leave `state_steps_addresses` uninitialised.
inline constexpr Member optimizer_tensor_list[] = {
    tensor_addresses, tensor_lengths, {"state_steps_addresses", "void*", array, tensor_capacity, "", false},
    block_tensors,    block_chunks,   first_tensor,
};

inline constexpr Layout layouts[] = {
    {"TensorInfo", tensor_info},
    {"OffsetCalculator", offset_calculator_argument, Coverage::all, false, "$0"},
    {"gpu_kernel_impl_nocast", elementwise_captures, Coverage::prefix, true},
    {"gpu_kernel_impl", elementwise_captures, Coverage::prefix, true},
    {"gpu_index_kernel", index_captures, Coverage::prefix, true},
    {"_cuda_scatter_gather_internal_kernel", scatter_gather_captures, Coverage::prefix, true},
    {"_cuda_scatter_fill_internal_kernel", scatter_fill_captures, Coverage::prefix, true},
    {"ReduceOp", reduce_op, Coverage::suffix},
    {"TensorListMetadata", tensor_list, Coverage::all, false, "$0", {110, 64, 48, 36, 30}},
    {"TensorListScalarListMetadata", scalar_tensor_list, Coverage::all, false, "$1", {96, 64, 48, 36, 30}},
    {"FusedOptimizerTensorListMetadata", optimizer_tensor_list, Coverage::all, false, "$0", {110, 64, 48, 36, 30}},
};

/// The most bytes that follow a lambda's described captures: its functor. It is less than one operand's strides, so
/// the size of the lambda gives its operand count.
inline constexpr unsigned max_functor_size = 96;

/// Templates of an element type and a length, which hold nothing but the elements.
inline constexpr std::string_view array_templates[] = {"std::array<", "cuda::std::array<", "at::detail::Array<"};

}  // namespace gpucore::argument_format
