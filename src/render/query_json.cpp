// The JSON of a query is only written, never read.
#include <algorithm>

#include "crash/code/disassembly.hpp"
#include "crash/code/extraction.hpp"
#include "crash/data/memory_view.hpp"
#include "crash/data/type_description.hpp"
#include "crash/threads/frame_view.hpp"
#include "crash/threads/ranges.hpp"
#include "crash/threads/state_table.hpp"
#include "io/format.hpp"
#include "io/text.hpp"
#include "render/queries.hpp"
#include "report/json.hpp"
#include "trace/history.hpp"

namespace gpucore {
namespace {

/// An empty `text` is null.
void write_optional_text(JsonMapper json, const char* key, std::string_view text) {
  std::string copy(text);
  json.map_text(key, copy);
}

void write_address(JsonMapper json, const char* key, std::optional<std::uint64_t> address) {
  json.map_hex(key, address);
}

/// Writes null if `is_set` is false.
template <class T>
void write_if_set(JsonMapper json, const char* key, bool is_set, const T& value) {
  const JsonMapper member = json.get_member(key);
  if (is_set) member.write(value);
}

/// Calls `write_element(cursor, value)` for each of `values`.
template <class T, class WriteElement>
void write_array(JsonMapper json, const char* key, const std::vector<T>& values, WriteElement write_element) {
  const JsonMapper array = json.get_member(key);
  array.map_array_size(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) write_element(array.get_element(i), values[i]);
}

template <class T>
void write_ranges(JsonMapper json, const char* key, const std::vector<Range<T>>& ranges) {
  write_array(json, key, ranges,
              [](JsonMapper pair, const Range<T>& range) { pair.write(std::vector{range.first, range.last}); });
}

/// The JSON text of what `write_root(cursor)` writes.
template <class WriteRoot>
std::string format_query_json(JsonLayout layout, const WriteRoot& write_root) {
  return format_json([](JsonMapper json, const void* context) { (*static_cast<const WriteRoot*>(context))(json); },
                     &write_root, layout);
}

void write_verdict(JsonMapper json, std::optional<Verdict> verdict, Certainty certainty) {
  json.write("verdict", verdict);
  write_if_set(json, "certainty", verdict == Verdict::guilty, certainty);
}

void write_focus(JsonMapper parent, const std::optional<Focus>& focus) {
  const JsonMapper json = parent.get_member("focus");
  if (!focus) return;
  const Thread& thread = focus->thread;
  write_optional_text(json, "kernel", focus->kernel.short_name);
  json.write("grid_id", focus->kernel.grid_id);
  json.write("block", thread.block().index);
  json.write("thread", thread.lane.thread_index);
  json.write("device", thread.device().id);
  json.write("sm", thread.block().sm->id);
  json.write("warp", thread.warp->id);
  json.write("lane", thread.lane.id);
  json.write("activity", focus->activity);
  write_verdict(json, focus->verdict, focus->certainty);
  write_optional_text(json, "at", focus->is_at_fault ? "fault" : "stop");
}

void write_thread_row(JsonMapper json, const ThreadRow& row, const ThreadState& state) {
  write_ranges(json, "threads", row.threads);
  json.write("count", row.thread_count);
  write_ranges(json, "warps", row.warps);
  write_ranges(json, "lanes", make_ranges(row.lanes));
  json.write("activity", state.activity);
  write_verdict(json, state.verdict, state.certainty);
  write_optional_text(json, "function", state.location.short_function);
  write_optional_text(json, "file", state.location.file);
  json.write("line", state.location.line);
  write_address(json, "offset", state.location.line ? std::nullopt : state.location.offset);
}

void write_instruction(JsonMapper json, const DisassembledInstruction& instruction) {
  write_address(json, "pc", instruction.pc);
  write_address(json, "offset", instruction.offset);
  json.write("encoding", format_text("0x{:016x}{:016x}", instruction.encoding[1], instruction.encoding[0]));
  write_optional_text(json, "text", instruction.text);
  write_optional_text(json, "decoded_by",
                      instruction.text.empty()    ? ""
                      : instruction.from_nvdisasm ? "nvdisasm"
                                                  : "gpucore");
  write_address(json, "target_offset", instruction.target_offset);
  write_optional_text(json, "callee", instruction.callee);
  write_optional_text(json, "file", instruction.file);
  json.write("line", instruction.line);
  write_optional_text(json, "source", instruction.source);
  json.write("ptx_line", instruction.ptx_line);
  write_optional_text(json, "ptx", instruction.ptx);
  std::vector<std::string> marks;
  if (instruction.is_fault) marks.emplace_back("fault");
  if (instruction.is_stop) marks.emplace_back("stop");
  if (instruction.is_call) marks.emplace_back("call");
  if (instruction.computes_address) marks.emplace_back("address_step");
  json.write("marks", marks);
  write_address(json, "result", instruction.result);
}

/// The length of a usual run's JSON, rounded up.
constexpr std::size_t run_json_size = 256;

template <class T>
std::string format_json_scalar(const T& value) {
  std::string text = format_json(value, JsonLayout::one_line);
  text.pop_back();  // the newline
  return text;
}

std::string format_json_string(const std::string& text) {
  const auto is_plain = [](char byte) { return is_printable(byte) && byte != '"' && byte != '\\'; };
  return std::ranges::all_of(text, is_plain) ? '"' + text + '"' : format_json_scalar(text);
}

std::string format_thread_value_json(const ThreadValue& value) {
  return format_text(R"({{"block":[{},{},{}],"thread":[{},{},{}],"value":{}}})", value.block.x, value.block.y,
                     value.block.z, value.thread.x, value.thread.y, value.thread.z,
                     value.is_missing ? "null" : format_json_string(value.text));
}

std::string format_value_run_json(const ValueRun& run) {
  const std::string first = format_thread_value_json(run.first);
  const auto step = static_cast<double>(run.step);
  return format_text(R"({{"first":{},"last":{},"count":{},"step":{},"reason":{},"outlier":{}}})", first,
                     run.count == 1 ? first : format_thread_value_json(run.last), run.count,
                     step == 0 ? "0.0" : format_json_scalar(step),
                     run.first.is_missing ? format_json_string(run.first.text) : "null", run.is_outlier);
}

/// Fills the empty "runs" arrays of `outline`. A full GPU can have 270,336 runs, whose JSON tree takes 600 MiB.
std::string insert_value_runs(std::string_view outline, const Evaluation& evaluation, JsonLayout layout) {
  const bool is_indented = layout == JsonLayout::indented;
  const std::string_view array_start = is_indented ? R"("runs": [)" : R"("runs":[)";
  std::string text;
  for (const EvaluatedExpression& value : evaluation.values) {
    const std::size_t head_size = outline.find(array_start) + array_start.size();
    text.reserve(text.size() + outline.size() + value.runs.size() * run_json_size);
    text += outline.substr(0, head_size);
    outline.remove_prefix(head_size);
    for (const ValueRun& run : value.runs) {
      text.append(&run == value.runs.data() ? "" : ",").append(is_indented ? "\n        " : "");
      text += format_value_run_json(run);
    }
    if (is_indented) text += "\n      ";
  }
  text += outline;
  return text;
}

/// A 64-bit integer stays exact.
void write_number(JsonMapper json, std::optional<long double> number, const Type& type) {
  if (!number) return;
  if (type.kind == TypeKind::floating || *number >= 0x1p64L) return json.write(static_cast<double>(*number));
  return *number < 0 ? json.write(static_cast<std::int64_t>(*number)) : json.write(static_cast<std::uint64_t>(*number));
}

void write_statistics(JsonMapper json, const Statistics& statistics, const Type& type) {
  write_number(json.get_member("minimum"), statistics.minimum, type);
  write_number(json.get_member("maximum"), statistics.maximum, type);
  json.write("mean", statistics.mean);
  json.write("nan", statistics.nans);
  json.write("infinite", statistics.infinities);
  json.write("zero", statistics.zeros);
  write_array(json, "histogram", statistics.histogram, [&](JsonMapper entry, const HistogramBin& bin) {
    write_number(entry.get_member("from"), bin.from, type);
    write_number(entry.get_member("to"), bin.to, type);
    entry.write("count", bin.count);
  });
}

void write_module(JsonMapper json, const ModuleSummary& summary) {
  json.write("number", summary.id.index);
  json.write("device", summary.id.device->id);
  write_address(json, "handle", summary.id.module->handle);
  json.write("size", summary.id.module->relocated_cubin.size);
  json.write("in_focus", summary.is_selected);
  write_if_set(json, "architecture", summary.is_readable, summary.architecture);
  json.write("ptx_architecture", summary.ptx_architecture);
  write_optional_text(json, "debug_information", summary.is_readable ? get_debug_level_name(summary.debug_level) : "");
  write_if_set(json, "has_ptx", summary.is_readable, summary.has_ptx);
  json.write("has_original_cubin", !summary.id.module->original_cubin.empty());
  write_if_set(json, "kernel_count", summary.is_readable, summary.kernel_count);
  write_optional_text(json, "kernel", summary.kernel);
  write_if_set(json, "running", summary.is_readable, summary.is_running);
  write_optional_text(json, "advice", summary.advice);
}

std::string_view get_extracted_kind_name(ExtractedKind kind) {
  switch (kind) {
    case ExtractedKind::cubin: return "cubin";
    case ExtractedKind::relocated_cubin: return "relocated_cubin";
    case ExtractedKind::ptx: return "ptx";
  }
  return {};
}

}  // namespace

std::string render_json(const ThreadList& list, JsonLayout layout) {
  const auto write_block_group = [&](JsonMapper json, const BlockGroup& group) {
    write_ranges(json, "blocks", group.blocks);
    json.write("count", group.block_count);
    write_ranges(json, "sms", group.sms);
    write_array(json, "rows", group.rows,
                [&](JsonMapper entry, const ThreadRow& row) { write_thread_row(entry, row, list.states[row.state]); });
  };
  return format_query_json(layout, [&](JsonMapper root) {
    write_array(root, "kernels", list.kernels, [&](JsonMapper json, const KernelThreads& threads) {
      json.write(threads.kernel);
      json.write("thread_count", threads.thread_count);
      json.write("block_count", threads.block_count);
      write_array(json, "block_groups", threads.blocks, write_block_group);
    });
  });
}

std::string render_json(const Backtrace& backtrace, JsonLayout layout) {
  std::vector<std::size_t> indexes;
  for (std::size_t i = 0; i < backtrace.frames.size(); ++i) {
    const Range<std::size_t> listed_frames = backtrace.listed_frames.value_or(Range<std::size_t>{i, i});
    if (backtrace.selected_frame.value_or(i) == i && listed_frames.first <= i && i <= listed_frames.last)
      indexes.push_back(i);
  }
  return format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, backtrace.focus);
    write_array(root, "frames", indexes, [&](JsonMapper json, std::size_t index) {
      json.write(backtrace.frames[index]);
      json.write("index", index);
    });
  });
}

std::string render_json(const RegisterTable& table, JsonLayout layout) {
  const auto write_registers = [&](JsonMapper json, std::optional<std::uint32_t> RegisterValue::* field) {
    json.map_object_keys();
    for (const RegisterValue& value : table.registers) json.write(value.name.c_str(), value.*field);
  };
  return format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, table.focus);
    root.write("frame", table.frame);
    write_address(root, "pc", table.pc);
    write_address(root, "fault_pc", table.fault_pc);
    write_registers(root.get_member("registers"), &RegisterValue::value);
    const JsonMapper at_fault = root.get_member("at_fault");
    if (table.fault_pc) write_registers(at_fault, &RegisterValue::at_fault);
  });
}

std::string render_json(const Disassembly& disassembly, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, disassembly.focus);
    root.write("frame", disassembly.frame);
    root.write("function", disassembly.function);
    write_address(root, "start", disassembly.start);
    root.write("architecture", format_text("sm_{}", disassembly.architecture));
    root.write("notes", disassembly.notes);
    write_array(root, "instructions", disassembly.instructions, write_instruction);
  });
}

std::string render_json(const Evaluation& evaluation, JsonLayout layout) {
  const bool has_runs = evaluation.scope != ThreadScope::thread;
  const std::string outline = format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, evaluation.focus);
    root.write("frame", evaluation.frame);
    write_array(root, "values", evaluation.values, [&](JsonMapper json, const EvaluatedExpression& value) {
      json.write(value.variable);
      if (has_runs) json.get_member("runs").map_array_size(0);
    });
  });
  return has_runs ? insert_value_runs(outline, evaluation, layout) : outline;
}

std::string render_json(const MemoryMap& map, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, map.focus);
    write_array(root, "ranges", map.ranges, [](JsonMapper json, const MappedRange& range) {
      json.write("space", range.space);
      write_address(json, "address", range.address);
      json.write("size", range.size);
      json.write("managed", range.is_managed);
      json.write("holds", range.labels);
    });
    root.write("notes", map.notes);
  });
}

std::string render_json(const MemoryView& view, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, view.focus);
    write_address(root, "address", view.start.address);
    root.write("space", view.space);
    write_optional_text(root, "type", view.element.name);
    root.write("count", view.count);
    root.write("shape", view.shape);
    write_array(root, "elements", view.elements,
                [](JsonMapper json, const Variable& element) { json.write(element.value); });
    const JsonMapper statistics = root.get_member("statistics");
    if (view.statistics) write_statistics(statistics, *view.statistics, view.element);
    write_optional_text(root, "saved_to", view.saved_to);
    root.write("notes", view.notes);
  });
}

std::string render_json(const ModuleList& list, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) { write_array(root, "modules", list.modules, write_module); });
}

std::string render_json(const Extraction& extraction, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_array(root, "files", extraction.files, [](JsonMapper json, const ExtractedFile& file) {
      json.write("module", file.module);
      write_optional_text(json, "kind", get_extracted_kind_name(file.kind));
      json.write("path", file.path);
      json.write("size", file.size);
    });
    root.write("notes", extraction.notes);
  });
}

std::string render_json(const trace::History& history, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_address(root, "address", history.address);
    root.write("events", history.events);
    root.write("omitted_count", history.omitted_count);
    root.write("has_aged_out", history.has_aged_out);
    root.write("is_intact", history.is_intact);
    root.write("is_minimised", history.is_minimised);
  });
}

std::string render_json(const FrameView& view, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_focus(root, view.focus);
    const JsonMapper frame = root.get_member("frame");
    frame.write(view.frame);
    frame.write("index", view.index);
    const JsonMapper source = root.get_member("source");
    if (view.source && !view.source->lines.empty()) source.write(view.source->lines.front());
  });
}

std::string render_json(const FrameVariables& variables, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    root.write("frame", variables.frame);
    root.write("variables", variables.variables);
    write_optional_text(root, "note", variables.note);
  });
}

std::string render_json(const SourceExcerpt& source, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    root.write("file", source.file);
    write_if_set(root, "line", source.line != 0, source.line);
    root.write("first_line", source.first_line);
    root.write("lines", source.lines);
  });
}

std::string render_json(const TypeDescription& description, JsonLayout layout) {
  const Type* definition = description.definition;
  return format_query_json(layout, [&](JsonMapper root) {
    write_optional_text(root, "type", description.type->name);
    write_if_set(root, "size", description.type->size != 0, description.type->size);
    write_array(root, "members", description.members, [](JsonMapper json, const Member& member) {
      json.write("name", member.name);
      write_optional_text(json, "type", member.type->name);
      json.write("offset", member.offset);
      json.write("size", member.type->size);
      write_if_set(json, "first_bit", member.bit_count != 0, member.first_bit);
      write_if_set(json, "bit_count", member.bit_count != 0, member.bit_count);
    });
    const JsonMapper enumerators = root.get_member("enumerators");
    enumerators.map_object_keys();
    for (const Enumerator& each : definition != nullptr ? definition->enumerators() : std::span<const Enumerator>()) {
      const JsonMapper value = enumerators.get_member(each.name.c_str());
      definition->is_signed ? value.write(static_cast<std::int64_t>(each.value)) : value.write(each.value);
    }
  });
}

std::string render_json(const StateTable& table, JsonLayout layout) {
  return format_query_json(layout, [&](JsonMapper root) {
    write_array(root, table.name, table.rows, [&](JsonMapper json, const StateRow& row) {
      for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const JsonMapper cell = json.get_member(table.columns[i]);
        if (const auto* number = std::get_if<std::int64_t>(&row.cells[i])) cell.write(*number);
        if (const auto* coordinates = std::get_if<Dim3>(&row.cells[i])) cell.write(*coordinates);
        if (const auto* text = std::get_if<std::string>(&row.cells[i])) cell.write(*text);
      }
      json.write("in_focus", row.has_focus);
    });
  });
}

}  // namespace gpucore
