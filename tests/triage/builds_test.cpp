// One bug in several builds, the choice of its example, and the page that links to its report.
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"
#include "support/workspace.hpp"
#include "triage/triage_support.hpp"

namespace gpucore::test {

TEST_CASE("One bug's builds are one group, whose example has the most debug information", "[triage]") {
  const Workspace workspace;
  for (const std::string name :
       {"assertion.debug.full", "assertion.lineinfo.lite", "assertion.release.lite", "hostptr.debug.full",
        "hostptr.lineinfo.lite", "thrust_gather.debug.full", "thrust_gather.lineinfo.lite", "chain.debug.full",
        "chain.lineinfo.lite", "chain.release.lite"})
    workspace.put("dumps/" + name, name);
  const triage::Triage result = triage_workspace(workspace);
  CHECK(result.groups.size() == 4);
  for (const triage::Group& group : result.groups) CHECK(group.example.ends_with(".debug.full"));

  const std::string complete = workspace.output("gpucore triage dumps --format json | tee merged.json");
  workspace.output("mkdir parts; for k in 0 1 2; do gpucore triage dumps --shard $k/3 -o parts/$k; done");
  CHECK(workspace.output("gpucore triage parts --format json") == complete);
  CHECK(workspace.output("gpucore triage merged.json --format json") == complete);

  const std::string redact = GENERATE("", " --redact");
  workspace.output("gpucore triage dumps/assertion.release* --format json -o release.json" + redact);
  workspace.output("gpucore triage dumps/assertion* --format json -o all.json" + redact);
  for (const std::string arguments :
       {"dumps/assertion* --baseline release.json", "dumps/assertion.release* --baseline all.json"})
    CHECK(mentions(workspace.output("gpucore triage --fail-on-new " + arguments), "0 new, 1 known, 0 gone"));
}

TEST_CASE("A release build that matches two bugs' source lines joins neither", "[triage]") {
  triage::Inventory inventory;
  for (const auto& [signature, debug_level] : {std::pair{"a", 1U}, {"b", 1U}, {"release", 0U}}) {
    inventory.dumps.push_back(
        {.path = signature, .summaries = {{.key = {signature}, .build_keys = {{debug_level, {"same"}}}}}});
  }
  CHECK(triage::build_triage(inventory).groups.size() == 3);
  inventory.dumps.erase(inventory.dumps.begin());
  CHECK(triage::build_triage(inventory).groups.size() == 1);
}

TEST_CASE("The page has each group's diagnosis, and the report of each example that can be read", "[triage]") {
  const Workspace workspace;
  workspace.put("in/scatter", "scatter.debug.full");
  workspace.put("hang", "hang.lineinfo.lite");
  workspace.output(
      R"(tar czf in/a.tgz hang; gpucore analyze "$FIXTURES"/trap.lineinfo.* --format json -o in/trap.json)");
  const std::string pointer =
      workspace.output("gpucore analyze in/scatter | grep -om1 '0x7f[0-9a-f]*' | head -1 | tr -d '\\n'");
  const std::string page = workspace.output("gpucore triage in --format html");
  for (const std::string number : {"1", "2", "3"})
    CHECK((mentions(page, "href=\"#report-" + number + "\"") && mentions(page, "id=\"report-" + number + "\"")));
  CHECK((mentions(page.substr(0, page.find("</main>")), "Diagnosis") && mentions(page, pointer)));
  CHECK_FALSE(mentions(workspace.output("gpucore triage in --format html --redact"), pointer));
  CHECK_FALSE(mentions(workspace.output("gpucore triage - --format html <in/scatter"), "#report-"));
  CHECK(workspace.output("gpucore analyze in/trap.json --format title") ==
        workspace.output(R"(gpucore analyze "$FIXTURES"/trap.lineinfo.* --format title)"));
}

TEST_CASE("The table shortens a long kernel name between its words", "[triage]") {
  CHECK_THAT(run_gpucore({"triage", fixture("thrust_gather.lineinfo.lite")}).out,
             contains("  transform_kernel<policy1000, ...> at assign_value.h:55  "));
}

TEST_CASE("Among many cores with one thread id, each dump gets its own", "[triage]") {
  constexpr std::uint32_t count = 2000;
  const bool lists_every_mapping = GENERATE(false, true);
  triage::Inventory inventory;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Address heap = 0x500000000 + Address{i} * 0x3000;
    const Address window = 0x7f0000000000 + Address{i} * 0x5000;
    const std::string name = std::to_string(i);
    inventory.dumps.push_back(
        {.path = name, .match_keys = {.fingerprint = {{1}, {heap + 0x2800}, {8, window + 0x4800}}}});
    inventory.cores.push_back({.path = "core" + name,
                               .origin = {.rank = i},
                               .fingerprint = {.thread_ids = {1},
                                               .segments = {{.start = heap, .end = heap + 0x3000, .writable = true},
                                                            {.start = window, .end = window + 0x5000}},
                                               .lists_every_mapping = lists_every_mapping}});
  }
  const auto has_own_core = [](const triage::DumpRecord& dump) { return dump.cpu_core == "core" + dump.path; };
  CHECK(std::ranges::count_if(triage::build_triage(inventory).dumps, has_own_core) == count);
}

}  // namespace gpucore::test
