#include "analysis/rules/assertion.hpp"

#include <algorithm>

#include "analysis/output/printf_buffer.hpp"
#include "analysis/rules/assert_call.hpp"
#include "formats/printf_buffer.hpp"
#include "sass/instruction.hpp"
#include "symbols/source_text.hpp"
#include "symbols/string_constants.hpp"

namespace gpucore {
namespace {

using namespace printf_format;

/// The call is before the thread's PC, or under -G before its return address. A library's wrappers add more frames.
constexpr std::size_t max_assert_wrapper_depth = 4;
constexpr std::size_t max_logged_assertions = 256;

std::string select_unique_text(const std::vector<std::string>& texts) { return texts.size() == 1 ? texts.front() : ""; }

FailedAssertion find_assertion_on_stack(const CodeMap& code, const Thread& thread) {
  for (std::size_t level = 0; level <= std::min(max_assert_wrapper_depth, thread.return_addresses.size()); ++level) {
    const Address call = (level == 0 ? thread.lane.pc : thread.return_addresses[level - 1]) - sass::instruction_size;
    if (auto assertion = find_assertion(code, thread.grid(), call)) return {std::move(*assertion), {}, call};
  }
  return {};
}

Assertion resolve_assert_strings(const AssertCall& call, StringConstants& strings) {
  const auto find_texts = [&](std::optional<Address> address) {
    return address ? strings.possible_texts(*address) : std::vector<std::string>{};
  };
  // Where several strings fit an address, the file has a source suffix, and the other two are not the file.
  std::vector<std::string> files = find_texts(call.file);
  if (files.size() > 1) std::erase_if(files, [](const std::string& text) { return !has_source_suffix(text); });
  const std::string file = select_unique_text(files);
  const auto find_non_file_text = [&](std::optional<Address> address) {
    std::vector<std::string> texts = find_texts(address);
    if (texts.size() > 1) std::erase(texts, file);
    return select_unique_text(texts);
  };
  return {find_non_file_text(call.expression), file, call.line, find_non_file_text(call.function)};
}

using BlockAndThread = std::pair<Dim3, Dim3>;

/// One assert in the driver's buffer, with the threads that failed it.
struct LoggedAssertion {
  Assertion assertion;
  std::vector<BlockAndThread> threads;
};

Dim3 read_assert_coordinates(const PrintfRecord& record, unsigned first) {
  const auto read_component = [&](unsigned offset) {
    return static_cast<std::uint32_t>(record.get_number(first + offset));
  };
  return {read_component(0), read_component(1), read_component(2)};
}

std::vector<LoggedAssertion> read_logged_assertions(const Thread& thread) {
  std::vector<LoggedAssertion> assertions;
  visit_printf_records(*thread.dump, thread.grid(), [&](const PrintfRecord& record) {
    if (!record.is_assert() || record.get_argument_count() != assert_argument_count) return true;
    const std::string_view expression = record.get_text(assert_expression);
    const std::string_view file = record.get_text(assert_file);
    const std::string_view function = record.get_text(assert_function);
    const auto line = static_cast<std::uint32_t>(record.get_number(assert_line));
    auto logged = std::ranges::find_if(assertions, [&](const LoggedAssertion& candidate) {
      const Assertion& known = candidate.assertion;
      return known.line == line && known.expression == expression && known.file == file && known.function == function;
    });
    if (logged == assertions.end()) {
      const Assertion assertion{std::string(expression), std::string(file), line, std::string(function)};
      logged = assertions.insert(assertions.end(), LoggedAssertion{assertion});
    }
    logged->threads.emplace_back(read_assert_coordinates(record, assert_block),
                                 read_assert_coordinates(record, assert_thread));
    return assertions.size() < max_logged_assertions;
  });
  return assertions;
}

std::vector<BlockThreads> group_threads_by_block(std::vector<BlockAndThread> threads) {
  std::ranges::sort(threads);
  threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
  std::vector<BlockThreads> blocks;
  for (const auto& [block, thread] : threads) {
    if (blocks.empty() || blocks.back().block != block) blocks.push_back({block});
    blocks.back().threads.push_back(thread);
  }
  return blocks;
}

bool is_consistent_with(const Assertion& complete, const Assertion& partial) {
  const auto matches = [](const std::string& text, const std::string& known) { return known.empty() || text == known; };
  return matches(complete.expression, partial.expression) && matches(complete.file, partial.file) &&
         matches(complete.function, partial.function) && (!partial.line || complete.line == partial.line);
}

}  // namespace

std::optional<Assertion> find_assertion(const CodeMap& code, const Grid& grid, Address call) {
  const CodeLocation location = code.locate(grid, call);
  const GridCode grid_code(code, grid);
  const std::optional<AssertCall> arguments =
      location ? AssertCallFinder(grid_code, location).find_assert_call(call) : std::nullopt;
  if (!arguments) return std::nullopt;
  StringConstants strings(code.dump(), location);
  return resolve_assert_strings(*arguments, strings);
}

std::vector<Assertion> find_function_assertions(const CodeMap& code, const Grid& grid, Address pc) {
  const CodeLocation location = code.locate(grid, pc);
  if (!location) return {};
  const GridCode grid_code(code, grid);
  const AssertCallFinder finder(grid_code, location);
  StringConstants strings(code.dump(), location);
  std::vector<Assertion> found;
  for (const sass::Instruction& call : grid_code.find_calls(pc)) {
    if (const std::optional<AssertCall> arguments = finder.find_assert_call(call.pc))
      found.push_back(resolve_assert_strings(*arguments, strings));
  }
  return found;
}

FailedAssertion recover_assertion(const CodeMap& code, const Thread& thread) {
  FailedAssertion failed = find_assertion_on_stack(code, thread);
  const Assertion& from_code = failed.assertion;
  std::vector<LoggedAssertion> logged = read_logged_assertions(thread);
  // Later records can overwrite the thread's record, and then only the code identifies its assert.
  const BlockAndThread own_coordinates = {thread.block().index, thread.lane.thread_index};
  std::erase_if(logged, [&](const LoggedAssertion& candidate) {
    if (!is_consistent_with(candidate.assertion, from_code)) return true;
    return from_code.expression.empty() &&
           std::ranges::find(candidate.threads, own_coordinates) == candidate.threads.end();
  });
  if (logged.size() != 1) return failed;
  return {logged.front().assertion, group_threads_by_block(std::move(logged.front().threads)), failed.call};
}

}  // namespace gpucore
