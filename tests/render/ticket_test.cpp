#include "render/ticket.hpp"

#include "messages/message.hpp"
#include "render/backend/escape.hpp"
#include "render/backend/truncation.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "support/planted_report.hpp"

namespace gpucore::test {

TEST_CASE("a ticket has the diagnosis, the source and the variables", "[ticket]") {
  const Report report = report_with_source("scatter.debug.full");
  CHECK(format_ticket_title(report) == report.headline);
  for (const std::string& ticket : {render_markdown(report), render_jira(report)}) {
    CHECK_THAT(ticket.substr(0, ticket.find('\n')), contains("scatter.cu:9, by thread (37,0,0)"));
    CHECK_THAT(ticket, contains("out[slot] = value;"));
    CHECK_THAT(ticket, contains("slot = 17179869184"));
    CHECK_THAT(ticket, !contains("Truncated to fit"));
  }
  CHECK_THAT(render_markdown(report), contains(report.signature));
}

TEST_CASE("an assert's expression is one code span", "[ticket]") {
  CHECK_THAT(render_markdown(report_with_source("assertion.release.lite")),
             contains("**Cause:** `token >= 0 && token < vocabulary` was false.\n"));
}

TEST_CASE("a template name with commas is one code span in a Markdown title", "[ticket]") {
  const std::string markdown = render_markdown(report_with_source("cub_reduce.lineinfo.lite"));
  const std::string title = markdown.substr(0, markdown.find('\n'));
  CAPTURE(title);
  const std::size_t name = title.find("`cub::");
  REQUIRE(name != std::string::npos);
  const std::string span = title.substr(name + 1, title.find('`', name + 1) - name - 1);
  CHECK_THAT(span, contains(", "));
  CHECK(span.ends_with('>'));

  constexpr Message<SymbolName> headline{"test.headline", DiagnosticKind::headline, "Trap in {0}, by a thread"};
  const Diagnostic diagnostic = headline({"at::select<float, long, 2, -2>"});
  CHECK(render_markdown({.headline = format_diagnostic(diagnostic), .diagnostics = {diagnostic}})
            .starts_with("## Trap in `at::select<float, long, 2, -2>`, by a thread\n"));
}

TEST_CASE("a ticket for a hang says who waits", "[ticket]") {
  CHECK_THAT(render_markdown(report_with_source("hang.lineinfo.lite")), contains("96 threads wait"));
}

TEST_CASE("a ticket that is too long loses the least important first, and says so", "[ticket]") {
  Report report = report_with_source("scatter.debug.full");
  for (int i = 0; i < 5000; ++i) report.device_output.push_back("printed line " + std::to_string(i));
  const bool is_jira = GENERATE(false, true);
  const auto render = is_jira ? render_jira : render_markdown;
  const std::size_t limit = is_jira ? max_jira_size : max_markdown_size;

  std::string ticket = render(report);
  CHECK(ticket.size() <= limit);
  CHECK(ticket.size() > limit / 2);
  CHECK_THAT(ticket, contains("lines of the device's output"));
  CHECK_THAT(ticket, contains("printed line 4999\n"));
  CHECK_THAT(ticket, contains("slot = 17179869184"));

  report.faults[0].frames[0].variables.resize(20'000, {.name = "filler", .value = "1"});
  ticket = render(report);
  CHECK(ticket.size() <= limit);
  CHECK_THAT(ticket, contains("the variables in the backtrace"));
  CHECK_THAT(ticket, contains("#0 scatter at scatter.cu:9"));
  CHECK_THAT(ticket, contains("out[slot] = value;"));
}

TEST_CASE("a ticket fits however long every part is", "[ticket]") {
  std::string text;
  for (int i = 0; i < 700; ++i) text += "\xe2\x82\xac& ";
  Report report = report_with_text(text);
  report.faults[0].evidence.resize(100, text);
  report.faults.resize(64, report.faults[1]);
  const std::string title = format_ticket_title(report);
  CHECK(title.size() <= max_title_size);
  CHECK(make_printable(title) == title);
  CHECK(render_markdown(report).size() <= max_markdown_size);
  const std::string jira = render_jira(report);
  CHECK(jira.size() <= max_jira_size);
  CHECK_THAT(jira, contains("long lines") && contains("*Signature:*"));
}

TEST_CASE("text from a dump adds no element to a ticket", "[ticket]") {
  if (!can_run("cmark-gfm") || !can_run("pandoc")) return;
  const Report report =
      report_with_text("```\n{noformat}\n<img src=x> ![a](b) !c.png! [d|e] [f](g) http://h.i ~~j~~ -k- \x1b[2J");
  const ScratchDirectory directory;
  const std::string markdown =
      "cmark-gfm --unsafe -e strikethrough -e autolink " + directory.write("t.md", render_markdown(report));
  const std::string jira = "pandoc -f jira -t html " + directory.write("t.jira", render_jira(report));
  for (const std::string& command : {markdown, jira}) {
    const std::string html = run_shell(command).out;
    CHECK_THAT(html, contains("&lt;img"));
    for (const char* element : {"<img", "<a ", "<del", "\x1b"}) CHECK_THAT(html, !contains(element));
  }
}

}  // namespace gpucore::test
