// The backends, on documents that are built by hand.
#include "messages/message.hpp"
#include "render/backend/html.hpp"
#include "render/backend/markup.hpp"
#include "render/backend/terminal.hpp"
#include "render/backend/truncation.hpp"
#include "render/layout/sentences.hpp"
#include "support/catch.hpp"

namespace gpucore::test {
namespace {

Document make_sample_document() {
  Document document{.title = RichText("Trap in ").append_code("f<a, b>")};
  document.sections.push_back({"Diagnosis", HeadingLevel::minor, {FieldList{{{"Cause", "first"}, {"", "second"}}}}});
  document.sections.push_back({"Lanes", HeadingLevel::major, {LaneGrid{{{.lane = 5, .state = "faulting"}}}}});
  document.sections.push_back(
      {"Groups",
       HeadingLevel::major,
       {Table{{{.cells = {"12", "a|b"}, .long_cells = {{"Example", "x"}, {"Unused"}}}}, {{"Count"}, {"Name"}}}}});
  return document;
}

}  // namespace

TEST_CASE("each backend formats the same document, and only HTML draws its figures", "[document]") {
  const Document document = make_sample_document();
  CHECK(format_for_terminal(document, false) ==
        "Trap in f<a, b>\n\n  Cause      first\n             second\n\nGroups\n\nCount  Name\n   12  a|b\n       "
        "example    x\n");
  CHECK_THAT(format_as_markdown(document),
             contains("## Trap in `f<a, b>`\n\n### Diagnosis\n\n- **Cause:** first\n  - second\n\n### Groups\n\n"
                      "| Count | Name | Example |\n| --- | --- | --- |\n| 12 | `a\\|b` | x |\n"));
  CHECK_THAT(format_as_jira(document), contains("h3. Diagnosis\n\n* *Cause:* first\n** second\n\nh3. Groups\n\n"
                                                "|| Count || Name || Example ||\n| 12 | a&#124;b | x |\n"));
  CHECK_THAT(format_as_html(document),
             contains("<h1>Trap in <code>f&lt;a, b&gt;</code></h1>") && contains(">faulting<"));
}

TEST_CASE("a wrapped field keeps the style of each span", "[document]") {
  const std::string word(60, 'a');
  Document document;
  document.append_block(FieldList{{{"Label", RichText("x ").append(word + " " + word, TextStyle::faint)}}});
  CHECK(format_for_terminal(document, false) == "  Label      x " + word + "\n             " + word + "\n");
  CHECK_THAT(format_for_terminal(document, true),
             contains("x \x1b[2m" + word + "\x1b[0m\n") && contains("0m\x1b[2m" + word + "\x1b[0m\n"));
}

TEST_CASE("the catalog's backticks delimit code, and an argument's do not", "[document]") {
  constexpr Message<SourceText, SourceText> message{"test.quoted", DiagnosticKind::cause, "`{0}` was false: {1}"};
  const Diagnostic diagnostic = message({"a ` b"}, {"`c`"});
  const RichText text = layout_diagnostic(diagnostic);
  CHECK(format_plain_text(text) == format_diagnostic(diagnostic));
  CHECK(text.spans.front().text == "a ` b");
  CHECK(text.spans.front().kind == SpanKind::quoted_code);
  CHECK(text.spans.back().kind == SpanKind::prose);
}

TEST_CASE("text is truncated between characters, within its limit", "[document]") {
  const RichText text =
      RichText("ab").append("\xe2\x82\xac\xe2\x82\xac", TextStyle::plain, SpanKind::quoted_code).append("cdef");
  CHECK(format_plain_text(truncate_text(text, 14)) == format_plain_text(text));
  CHECK(format_plain_text(truncate_text(text, 9)) == "ab\xe2\x82\xac...");
  for (std::size_t limit = 3; limit < 14; ++limit) CHECK(format_plain_text(truncate_text(text, limit)).size() <= limit);
}

}  // namespace gpucore::test
