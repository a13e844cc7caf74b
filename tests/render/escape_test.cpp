#include "render/backend/escape.hpp"

#include <random>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

/// Lines made of the pieces that mean something in one markup language or another.
std::vector<std::string> make_markup_lines() {
  const std::vector<std::string> pieces = {
      "*", "_", "`",      "``", "~~", "[",  "]",  "(",   ")",          "<b>",     "&amp;",    "\\", "|",   "#",  "!",
      "{", "}", "{code}", "-",  "+",  "^",  "??", " ",   " ",          " ",       "a",        "x",  "1",   "1.", "h1.",
      ":", ";", ":)",     "=",  ">",  "\"", "'",  "@me", "http://a.b", "www.a.b", "\xc3\xa9", "\n", "\xff"};
  std::mt19937 random(1);
  std::vector<std::string> lines(400);
  for (std::string& line : lines) {
    for (unsigned count = 1 + random() % 7; count > 0; --count) line += pieces[random() % pieces.size()];
    line += "z";
  }
  return lines;
}

std::string remove_whitespace(std::string text) {
  std::erase(text, ' ');
  std::erase(text, '\n');
  return text;
}

/// Renders `document` to HTML with `renderer`, and checks that it shows `lines` and has only the `allowed` elements.
void check_rendering(const std::string& renderer, const std::string& document, const std::vector<std::string>& lines,
                     const std::string& allowed) {
  const ScratchDirectory directory;
  const CommandResult html = run_shell(renderer + " " + directory.write("in", document));
  REQUIRE(html.status == 0);
  const std::string page = directory.write("out.xml", "<all>" + html.out + "</all>");
  const std::string others = "//*[not(contains(' all " + allowed + " ', concat(' ', name(), ' ')))]";
  const std::string markup = run_shell("xmllint --xpath " + shell_quoted(others) + " " + page).out;
  INFO(markup);
  CHECK(markup.empty());
  std::string expected;
  for (const std::string& line : lines) expected += make_printable(line);
  CHECK(remove_whitespace(run_shell("xmllint --xpath 'string(/)' " + page).out) == remove_whitespace(expected));
}

}  // namespace

TEST_CASE("markup text is text to an XML parser", "[escape]") {
  CHECK(escape_xml("<a href='x'>&\"\x1b") == "&lt;a href=&#39;x&#39;&gt;&amp;&quot;\\x1b");
  CHECK(escape_xml("\xef\xbf\xbf") == "\\xef\\xbf\\xbf");
  if (!can_run("xmllint")) return;
  std::string document;
  for (const std::string& line : make_markup_lines())
    document += "<p title='" + escape_xml(line) + "'>" + escape_xml(line) + "</p>";
  check_rendering("cat", document, make_markup_lines(), "p");
}

TEST_CASE("Markdown text mentions and links nobody", "[escape]") {
  CHECK(escape_markdown("a write at scatter.cu:9, by (37,0,0).") == "a write at scatter.cu:9, by (37,0,0).");
  CHECK(escape_markdown("ask @team, see #12 or https://a.b :tada:") ==
        "ask `@team`, see `#12` or `https://a.b` `:tada`:");
  CHECK(escape_markdown("/close") == "`/close`");
}

TEST_CASE("Markdown text is text to GitHub's parser", "[escape]") {
  if (!can_run("cmark-gfm") || !can_run("xmllint")) return;
  const std::string renderer = "cmark-gfm --unsafe -e table -e strikethrough -e autolink";
  const std::vector<std::string> lines = make_markup_lines();
  std::string paragraphs;
  std::string spans;
  std::string mixed;
  std::string table = "| |\n|-|\n";
  for (const std::string& line : lines) {
    paragraphs += escape_markdown(line) + "\n\n";
    spans += escape_markdown(make_code(line)) + "\n\n";
    const std::size_t split = std::min(line.find_first_of("*`[( "), line.size());
    mixed += escape_markdown(RichText(line.substr(0, split))
                                 .append_code(line.substr(split, 1))
                                 .append(line.substr(std::min(split + 1, line.size())))) +
             "\n\n";
    table += "| " + escape_markdown_cell(line) + " |\n";
  }
  check_rendering(renderer, paragraphs, lines, "p code");
  check_rendering(renderer, spans, lines, "p code");
  check_rendering(renderer, mixed, lines, "p code");
  check_rendering(renderer, table, lines, "table thead tbody tr th td code");
  check_rendering(renderer, format_markdown_block({"```", "<b>", "````"}), {"```", "<b>", "````"}, "pre code");
}

TEST_CASE("Jira text is text to a parser of its markup", "[escape]") {
  CHECK(escape_jira("a 4-byte write in my_kernel at a.cu:9 (37,0,0)") ==
        "a 4-byte write in my_kernel at a.cu:9 (37,0,0)");
  CHECK(escape_jira("[~admin] !x.png! (x)") == "\\[&#126;admin\\] \\!x.png\\! \\(x)");
  CHECK(format_jira_block({"{NoFormat}*a*"}) == "{noformat}\n\\x7bNoFormat}*a*\n{noformat}\n");
  if (!can_run("pandoc") || !can_run("xmllint")) return;
  std::string paragraphs;
  for (const std::string& line : make_markup_lines()) paragraphs += escape_jira(line) + "\n\n";
  // Jira passes numeric references on to the browser; pandoc escapes them.
  check_rendering(R"(f() { pandoc -f jira -t html "$1" | sed 's/&amp;#/\&#/g'; }; f)", paragraphs, make_markup_lines(),
                  "p");
  check_rendering("pandoc -f jira -t html", format_jira_block(make_markup_lines()), make_markup_lines(), "pre code");
}

TEST_CASE("a CSV field is never a formula", "[escape]") {
  CHECK(escape_csv("plain text") == "plain text");
  CHECK(escape_csv("a,\"b\"\nc") == "\"a,\"\"b\"\"\\x0ac\"");
  CHECK(escape_csv("a;=1") == "\"a;=1\"");
  for (const std::string formula : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"}) CHECK(escape_csv(formula) == "'" + formula);
}

}  // namespace gpucore::test
