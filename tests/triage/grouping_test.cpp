// What a signature must and must not tell apart, on every real dump.
#include <map>
#include <set>

#include "io/format.hpp"
#include "support/catch.hpp"
#include "triage/triage_support.hpp"

namespace gpucore::test {
namespace {

/// By fixture: "scatter.lineinfo.lite".
const std::map<std::string, std::string>& get_signatures() {
  static const auto by_name = [] {
    std::map<std::string, std::string> found;
    for (const auto& dump : triage::scan_paths({project_path("fixtures/dumps")}, triage::ScanOptions()).dumps) {
      const std::string_view name = base_name(dump.path);
      if (dump.status == triage::DumpStatus::ok)
        found.emplace(name.substr(0, name.find(".nvcudmp")), dump.summaries.at(0).key.signature);
    }
    return found;
  }();
  return by_name;
}

/// Each program has one bug. Some were run or built in several ways, which the name says after a dash.
std::string get_bug_name(const std::string& name) {
  std::string program = name.substr(0, name.find('.'));
  if (program.starts_with("ranks-")) return program == "ranks-2" ? program : "ranks";
  if (program == "asserts-4" || program == "asserts-5") return "asserts-3";  // one line, for three types
  for (const std::string_view way : {"-moved", "-visible"}) {
    if (program.ends_with(way)) return program.substr(0, program.size() - way.size());
  }
  return program;
}

std::set<std::string> collect_signatures(const std::string& bug, bool (*is_selected)(const std::string&)) {
  std::set<std::string> found;
  for (const auto& [name, signature] : get_signatures()) {
    if (get_bug_name(name) == bug && is_selected(name)) found.insert(signature);
  }
  return found;
}

}  // namespace

TEST_CASE("No two bugs share a signature", "[triage]") {
  REQUIRE(get_signatures().size() > 70);
  std::map<std::string, std::string> bug_by_signature;
  for (const auto& [name, signature] : get_signatures()) {
    CAPTURE(signature);
    CHECK(bug_by_signature.emplace(signature, get_bug_name(name)).first->second == get_bug_name(name));
  }
}

TEST_CASE("A bug has one signature in all its lineinfo builds and dumps", "[triage]") {
  for (const auto& [name, signature] : get_signatures()) {
    const auto found =
        collect_signatures(get_bug_name(name), [](const std::string& each) { return mentions(each, ".lineinfo"); });
    CAPTURE(found);
    CHECK(found.size() <= 1);
  }
}

TEST_CASE("A signature survives another compiler, build, directory, and edits elsewhere in the file", "[triage]") {
  for (const std::string program : {"scatter", "chain"}) {
    const auto found = collect_signatures(
        program, [](const std::string& each) { return !mentions(each, ".release") && !mentions(each, ".jit"); });
    CHECK(found == std::set{get_signatures().at(program + "-moved.lineinfo.lite")});
  }
}

TEST_CASE("Two asserts in one kernel, and two calls of one helper, are four bugs", "[triage]") {
  std::set<std::string> found;
  for (const std::string site : {"0", "1", "2", "3"})
    found.insert(get_signatures().at("two_asserts-" + site + ".lineinfo.lite"));
  CHECK(found.size() == 4);
}

}  // namespace gpucore::test
