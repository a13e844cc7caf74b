#include "trace/annotations.hpp"

#include "formats/stored_recording.hpp"

namespace gpucore::trace {
namespace {

constexpr std::size_t max_inline_depth = 64;

void parse_native_frame(ByteReader& reader, Annotations& annotations) {
  const auto fields = reader.read<format::NativeFrameAnnotation>();
  std::vector<Frame>& frames = annotations.native_frames[{fields.module, fields.return_address}];
  if (frames.size() == max_inline_depth) return;
  if (!frames.empty()) frames.back().origin = FrameOrigin::inlined;
  Frame& frame = frames.emplace_back(
      Frame{.pc = fields.return_address, .origin = FrameOrigin::unwind_table, .is_library = fields.is_library != 0});
  frame.function = reader.c_string();
  frame.file = reader.c_string();
  frame.module = reader.c_string();
  if (fields.line != 0) frame.line = fields.line;
  if (fields.function_offset != 0) frame.offset = fields.function_offset;
}

template <class Fields>
void append_annotation(std::vector<std::uint8_t>& output, format::AnnotationKind kind, Fields fields,
                       std::initializer_list<std::string_view> strings) {
  std::vector<std::uint8_t> body;
  append_struct(body, fields);
  for (const std::string_view text : strings) {
    append_bytes(body, as_bytes(text.substr(0, text.find('\0'))));
    body.push_back(0);
  }
  append_struct(output, format::AnnotationHeader{kind, static_cast<std::uint32_t>(body.size())});
  append_bytes(output, body);
}

}  // namespace

Annotations parse_annotations(Bytes bytes) {
  Annotations annotations;
  for (ByteReader reader = make_reader(bytes); !reader.at_end();) {
    const auto header = reader.read<format::AnnotationHeader>();
    ByteReader body = reader.part(header.size);
    if (header.kind == format::AnnotationKind::native_frame) {
      parse_native_frame(body, annotations);
    } else if (header.kind == format::AnnotationKind::source_line) {
      const std::uint32_t line = body.u32();
      const std::string file(body.c_string());
      annotations.source_lines[{file, line}] = body.c_string();
    }
  }
  return annotations;
}

void append_annotations(std::vector<std::uint8_t>& output, const Annotations& annotations) {
  for (const auto& [code, frames] : annotations.native_frames) {
    for (const Frame& frame : frames) {
      const format::NativeFrameAnnotation fields{.return_address = code.address,
                                                 .function_offset = frame.offset.value_or(0),
                                                 .module = code.module,
                                                 .line = frame.line.value_or(0),
                                                 .is_library = frame.is_library ? 1U : 0U};
      append_annotation(output, format::AnnotationKind::native_frame, fields,
                        {frame.function, frame.file, frame.module});
    }
  }
  for (const auto& [key, text] : annotations.source_lines)
    append_annotation(output, format::AnnotationKind::source_line, key.second, {key.first, text});
}

}  // namespace gpucore::trace
