#include <algorithm>

#include "support/catch.hpp"
#include "triage/triage_support.hpp"

namespace gpucore::test {
namespace {

using triage::Triage;

std::string format_roles(const Triage& result) {
  std::string text;
  for (const triage::Job& job : result.jobs) {
    text += "faulting " + job.faulting_ranks.format_ranges() + " waiting " + job.waiting_ranks.format_ranges() +
            " missing " + job.missing_ranks.format_ranges() + ";";
  }
  return text;
}

struct FaultOccurrence {
  std::string kernel;
  std::string host;
  std::string gpu = "1b:00";
};

std::string format_hints(const std::vector<FaultOccurrence>& faults) {
  triage::Inventory inventory;
  for (const FaultOccurrence& fault : faults) {
    inventory.dumps.push_back(
        {.path = std::to_string(inventory.dumps.size()),
         .summaries = {{.key = {fault.kernel}, .cause = "illegal_address", .kernel = fault.kernel}},
         .gpu = fault.gpu,
         .match_keys = {.origin = {.host = fault.host}}});
  }
  std::string text;
  for (const auto& hint : triage::build_triage(std::move(inventory)).hardware_hints)
    text += hint.host + "/" + hint.gpu + ";";
  return text;
}

triage::DumpRecord make_dump_of_process(const std::string& path, const std::string& host, std::uint32_t process_id) {
  return {.path = path, .match_keys = {.origin = {.host = host, .process_id = process_id}}};
}

}  // namespace

TEST_CASE("The faulting rank is named, and its group comes first", "[triage]") {
  const Workspace workspace;
  write_rank_dumps(workspace, "gpucore.job-77.0.rank-", "-of-8.host-gpu7.pid-1.x.nvcudmp");
  const Triage result = triage_workspace(workspace);
  CHECK(format_roles(result) == "faulting 2 waiting 0-1,3 missing 4-7;");
  REQUIRE(result.groups.size() == 2);
  CHECK((result.groups[0].summary.kernel == "dispatch" && !result.groups[0].is_bystander));
  CHECK((result.groups[1].dump_count == 3 && result.groups[1].is_bystander));
  CHECK(result.groups[1].hosts == std::vector<std::string>{"gpu7"});
  CHECK(result.groups[1].first_time < result.groups[1].last_time);
}

TEST_CASE("Without ranks or job ids, no roles are given", "[triage]") {
  const Workspace workspace;
  write_rank_dumps(workspace, "ranks-", ".cuda");
  const Triage unnamed = triage_workspace(workspace);
  CHECK((unnamed.jobs.empty() && !unnamed.groups[1].is_bystander && unnamed.groups[1].ranks.empty()));
  CHECK(mentions(format_diagnostic(unnamed.notes.at(0)), "--name-pattern"));
  CHECK(format_roles(triage_workspace(workspace, {"ranks-{rank}.*"})) == "faulting 2 waiting 0-1,3 missing ;");

  write_rank_dumps(workspace, "ranks-", ".again");
  CHECK(triage_workspace(workspace, {"ranks-{rank}.*"}).jobs.empty());
}

TEST_CASE("Jobs are analysed separately", "[triage]") {
  const Workspace workspace;
  write_rank_dumps(workspace, "a/", "");
  write_rank_dumps(workspace, "b/", "");
  workspace.output("rm b/2 a/1; : >a/0.nvcudmp; rm a/0");
  const Triage result = triage_workspace(workspace, {"{job}/{rank}*"});
  CHECK(format_roles(result) == "faulting 2 waiting 3 missing 1;faulting  waiting  missing 2;");
  CHECK(mentions(format_diagnostic(result.jobs[0].findings.at(2)), "Rank 0 left a dump that cannot be read"));
  CHECK_FALSE(result.groups[1].is_bystander);
}

TEST_CASE("In a hang, the one rank at another location is named", "[triage]") {
  const Workspace workspace;
  write_rank_dumps(workspace, "rank", "");
  workspace.put("rank2", "idle.noglobal");
  const std::string text = workspace.output("gpucore triage . --name-pattern 'rank{rank}'");
  CHECK(mentions(text, "Rank 2 did not fault, and was dumped with no kernel running, unlike all the others"));
}

TEST_CASE("torchrun's summary gives ranks by host and process", "[triage]") {
  const Workspace workspace;
  write_rank_dumps(workspace, "night1/core_1_gpu7_410", ".nvcudmp");
  workspace.write("night1/train.log", make_torchrun_log(6));
  CHECK(format_roles(triage_workspace(workspace)) == "faulting 2 waiting 0-1,3 missing 4-5;");

  SECTION("and not to the same process of another host") {
    workspace.put("night1/core_1_gpu70_4102.nvcudmp", "trap.lineinfo.lite");
    CHECK_FALSE(triage_workspace(workspace).dumps.at(0).origin.rank);
  }
  SECTION("from the nearest log, where containers repeat both") {
    workspace.put("night2/core_1_gpu7_4101.nvcudmp", "trap.lineinfo.lite");
    workspace.write("night2/train.log", make_torchrun_log(2));
    CHECK(format_roles(triage_workspace(workspace)) ==
          "faulting 2 waiting 0-1,3 missing 4-5;faulting 1 waiting  missing 0;");
  }
  SECTION("and none where the nearest logs disagree") {
    workspace.write("night1/other.log",
                    "  host      : gpu7\n  rank      : 9 (local_rank: 1)\n  exitcode  : 1 (pid: 4102)\n");
    CHECK_FALSE(triage_workspace(workspace).dumps.at(2).origin.rank);
  }
}

TEST_CASE("A real summary, which calls its host localhost, fits unless two hosts have the process", "[triage]") {
  const Workspace workspace;
  workspace.write("train.log", read_file(project_path("tests/triage/logs/torchrun.txt")));
  workspace.put("core_1_vm_1061.nvcudmp", "scatter.lineinfo.lite");
  CHECK(format_roles(triage_workspace(workspace)) == "faulting 1 waiting  missing 0;");
  workspace.put("core_1_other_1061.nvcudmp", "scatter.lineinfo.lite");
  CHECK(format_roles(triage_workspace(workspace)).empty());
}

TEST_CASE("torchrun's name for a host may be that of a network interface", "[triage]") {
  const auto [worker_host, is_match] = GENERATE(table<std::string, bool>({{"nid002585-hsn0", true},
                                                                          {"NID002585-ib.cluster.example", true},
                                                                          {"nid002585-1", false},
                                                                          {"nid0025851", false}}));
  CAPTURE(worker_host);
  triage::Inventory inventory{.dumps = {make_dump_of_process("a", "nid002585", 70)},
                              .workers = {{.host = worker_host, .job = "log", .rank = 5, .process_id = 70}}};
  CHECK(triage::build_triage(inventory).dumps.at(0).origin.rank.has_value() == is_match);

  inventory.dumps.push_back(make_dump_of_process("b", worker_host, 70));
  const Triage result = triage::build_triage(inventory);
  CHECK((!result.dumps.at(0).origin.rank && result.dumps.at(1).origin.rank == 5U));
}

TEST_CASE("Each of many runs with one host and pid is matched with its own log only", "[triage]") {
  constexpr std::uint32_t run_count = 1000;
  triage::Inventory inventory;
  for (std::uint32_t run = 0; run < run_count; ++run) {
    const std::string directory = "runs/" + std::to_string(run_count + run) + "/";
    inventory.dumps.push_back(make_dump_of_process(directory + "core", "runner", 70));
    inventory.workers.push_back({.host = "runner", .job = directory + "log", .rank = run, .process_id = 70});
  }
  const Triage result = triage::build_triage(inventory);
  for (std::uint32_t run = 0; run < run_count; ++run) REQUIRE(result.dumps.at(run).origin.rank == run);

  inventory.workers.resize(1);
  CHECK(std::ranges::count_if(triage::build_triage(inventory).dumps,
                              [](const triage::DumpRecord& dump) { return dump.origin.rank.has_value(); }) == 1);
}

TEST_CASE("Workers that one task forked are told apart by process id", "[triage]") {
  const Workspace workspace;
  SECTION("in a job of one task") {
    write_rank_dumps(workspace, "gpucore.job-77.0.rank-0-of-1.host-gpu7.pid-410", ".x.nvcudmp");
    const std::string text = workspace.output("gpucore triage .");
    CHECK_THAT(text, contains("Process 4102 on gpu7 faulted") && contains("3 processes on gpu7 did not fault"));
    CHECK_THAT(text, !contains("Rank 0") && !contains("rank 0") && !contains("(1 rank)"));
  }
  SECTION("in a job of several tasks") {
    write_rank_dumps(workspace, "gpucore.job-77.0.rank-1-of-2.host-gpu7.pid-410", ".x.nvcudmp");
    CHECK_THAT(workspace.output("gpucore triage ."), contains("Process 4102 of rank 1 on gpu7 faulted") &&
                                                         contains("3 processes of rank 1 on gpu7 did not fault") &&
                                                         contains("workers that one task forked"));
  }
}

TEST_CASE("Unrelated faults that are confined to one host or GPU suggest hardware", "[triage]") {
  CHECK(format_hints({{"a", "n1"}, {"b", "n1"}, {"c", "n1"}, {"bug", "n1"}, {"bug", "n2"}}) == "n1/1b:00;");
  CHECK(format_hints({{"a", "n1", "01:00"}, {"b", "n1", "02:00"}, {"c", "n1", "03:00"}, {"bug", "n2"}}) == "n1/;");
  CHECK(format_hints({{"a", "n1"}, {"b", "n1"}, {"c", "n1"}, {"bug", "n1", "02:00"}}) == "n1/1b:00;");
}

TEST_CASE("Ordinary bugs suggest no hardware", "[triage]") {
  CHECK(format_hints({{"a", "n1"}, {"a", "n1"}, {"a", "n1"}, {"b", "n2"}}).empty());
  CHECK(format_hints({{"a", "n1"}, {"b", "n1"}, {"c", "n1"}}).empty());
  CHECK(format_hints({{"a", "n1"}, {"b", "n1"}, {"c", "n1"}, {"c", ""}, {"d", "n2"}}).empty());
  CHECK(format_hints({{"a", "n1"}, {"b", "n1"}, {"c", "n1"}, {"d", "n2"}, {"e", "n2"}}).empty());
}

TEST_CASE("Sets of ranks are kept as ranges", "[triage]") {
  const triage::RankSet ranks({7, 1, 2, 2, 4, UINT32_MAX});
  CHECK(ranks.format_ranges(2) == "1-2,4,...");
  CHECK(ranks.compute_complement(5).format_ranges() == "0,3,5");
  CHECK(ranks.compute_complement(UINT32_MAX).format_ranges() == "0,3,5-6,8-4294967294");
  CHECK((ranks.contains(2) && !ranks.contains(3)));
}

}  // namespace gpucore::test
