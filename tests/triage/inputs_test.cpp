#include <random>

#include "messages/message.hpp"
#include "support/catch.hpp"
#include "support/dump_builder.hpp"
#include "support/optional_tools.hpp"
#include "triage/triage_support.hpp"

namespace gpucore::test {
namespace {

using Lines = std::vector<std::string>;

Lines list_statuses(const Workspace& workspace) {
  Lines lines;
  for (const triage::DumpRecord& dump : triage_workspace(workspace).dumps) {
    CHECK(dump.reason.empty() == (dump.status == triage::DumpStatus::ok));
    lines.push_back(dump.path + " " + std::string(name_of(dump.status)));
  }
  return lines;
}

/// A shell prefix. It is empty under a sanitizer, which reserves terabytes.
std::string limit_address_space([[maybe_unused]] unsigned mebibytes) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return "";
#else
  return "ulimit -v " + std::to_string(mebibytes * 1024) + "; ";
#endif
}

}  // namespace

TEST_CASE("Dumps are found by content, and other files skipped", "[triage]") {
  const Workspace workspace;
  workspace.put("a/deep/notes.txt", "scatter.lineinfo.lite");
  workspace.write("job.log", "some output\n");
  workspace.write("config.json", R"({"schema_version": 9, "faults": [], "signature": 1})");
  workspace.write("weights.bin", std::string(1000, '\0'));
  workspace.write("empty", "");
  workspace.write("._a.nvcudmp", std::string(10, '\0'));
  workspace.output(
      "cp /bin/true .; gzip -k job.log; gzip <a/deep/notes.txt | xz >twice; mkfifo corepipe; ln -s .. a/loop; "
      "ln -s a/deep/notes.txt _latest; ln -s nowhere broken");
  CHECK(list_statuses(workspace) == Lines{"a/deep/notes.txt ok", "twice ok"});
  CHECK(mentions(workspace.output("gpucore triage . a a/deep/notes.txt $PWD/a job.log true"), "2 dumps in 1 group.\n"));
}

TEST_CASE("A bad file is listed with its reason, and stops nothing", "[triage]") {
  const Workspace workspace;
  const std::string bytes = fixture_bytes("scatter.lineinfo.lite");
  workspace.write("a", bytes.substr(0, 5000));
  workspace.write("b", bytes.substr(0, bytes.size() - 100));
  workspace.write("empty.nvcudmp", "");
  workspace.write("good", bytes);
  workspace.write("html.nvcudmp", "<html>404</html>");
  workspace.output("gzip <good | head -c 9000 >half.gz; gpucore analyze good --format json | head -c 500 >report.json");
  CHECK(list_statuses(workspace) == Lines{"a truncated", "b truncated", "empty.nvcudmp truncated", "good ok",
                                          "half.gz truncated", "html.nvcudmp unreadable", "report.json truncated"});
  CHECK(triage_workspace(workspace).groups.size() == 1);
  CHECK(mentions(workspace.output("gpucore triage good missing"), "missing (unreadable): "));
  CHECK(workspace.run("gpucore triage missing").status == 1);
  CHECK(workspace.output("mkdir quiet; gpucore triage quiet") == "No dumps were found.\n");
}

TEST_CASE("Every corrupt dump of a batch is accounted for", "[triage]") {
  const Workspace workspace;
  std::mt19937 random(5);
  constexpr int count = 40;
  const std::string clean = fixture_bytes("chain.lineinfo.lite");
  for (int i = 0; i < count; ++i) {
    std::string bytes = clean;
    for (int hit = 0; hit < 200; ++hit) bytes[random() % bytes.size()] = static_cast<char>(random());
    workspace.write(std::to_string(i) + ".nvcudmp", bytes);
  }
  CHECK(list_statuses(workspace).size() == count);
}

TEST_CASE("Archives give what their files would", "[triage]") {
  if (!can_run("zip")) return;
  const Workspace workspace;
  write_rank_dumps(workspace, "job/core_1_gpu7_410", ".nvcudmp");
  workspace.write("job/train.log", make_torchrun_log(4));
  workspace.output(
      "xz job/*0.nvcudmp; tar -cf a.tar job; tar -czf a.tgz ./job; zip -qr a.zip job; zip -q nested.zip a.tgz");
  for (const std::string input : {"job", "a.tar", "a.tgz", "a.zip", "nested.zip", "- <a.tgz", "<(cat a.zip)"}) {
    const std::string text = workspace.output("gpucore triage " + input);
    CAPTURE(text);
    CHECK(mentions(text, "4 dumps in 2 groups.\n"));
    CHECK(mentions(text, "Rank 2 on gpu7 faulted"));
  }
  CHECK(mentions(workspace.output("gpucore triage nested.zip"), "nested.zip!/a.tgz!/job/core_1_gpu7_4102.nvcudmp"));
  CHECK(mentions(workspace.output("cp job/*2.nvcudmp größe; LC_ALL=C.UTF-8 zip -q b.zip größe; gpucore triage b.zip"),
                 "b.zip!/größe"));
}

TEST_CASE("A truncated archive gives the dumps before the truncation", "[triage]") {
  const Workspace workspace;
  workspace.put("a", "scatter.lineinfo.lite");
  workspace.put("b", "chain.lineinfo.lite");
  if (can_run("zip")) {
    const std::string text = workspace.output("zip -q - a b | head -c -20000 | gpucore triage -");
    CHECK((mentions(text, "-!/b (truncated)") && mentions(text, "scatter.cu:9")));
  }
  workspace.output("tar -cf - a b | head -c 450000 >truncated.tar; rm a b");
  CHECK(list_statuses(workspace) ==
        Lines{"truncated.tar truncated", "truncated.tar!/a ok", "truncated.tar!/b truncated"});
}

TEST_CASE("Unbounded nesting is refused", "[triage]") {
  const Workspace workspace;
  workspace.put("a", "scatter.lineinfo.lite");
  CHECK(mentions(workspace.output("for i in {1..9}; do gzip <a >b; mv b a; done; gpucore triage a"),
                 "more than 4 levels deep"));
}

TEST_CASE("An archive's dump counts once beside its unpacked copy", "[triage]") {
  const Workspace workspace;
  workspace.put("job/core_1_gpu7_5.nvcudmp", "scatter.release.lite");
  workspace.put("job/core_1_gpu7_6.nvcudmp", "scatter.release.lite");
  workspace.output("tar cf job.tar job && rm job/*_6.nvcudmp");
  CHECK(list_statuses(workspace) == Lines{"job.tar!/job/core_1_gpu7_6.nvcudmp ok", "job/core_1_gpu7_5.nvcudmp ok"});
}

TEST_CASE("A dump counts once beside its compressed copies", "[triage]") {
  const Workspace workspace;
  workspace.put("job/core", "scatter.release.lite");
  workspace.put("job/other", "scatter.release.lite");
  workspace.output("gzip -k job/core; zstd -q job/core; gpucore analyze job/core.gz --format json -o report");
  CHECK(list_statuses(workspace) == Lines{"job/core ok", "job/other ok"});
  workspace.output("rm report; tar -cf a.tar job; gzip -k a.tar; rm -r job");
  CHECK(list_statuses(workspace) == Lines{"a.tar!/job/core ok", "a.tar!/job/other ok"});
}

TEST_CASE("A hard-linked tar member is read under its own name", "[triage]") {
  const Workspace workspace;
  workspace.put("core_1_gpu1_5.nvcudmp", "scatter.release.lite");
  workspace.output(
      "ln core_1_gpu1_5.nvcudmp core_1_gpu2_6.nvcudmp; : >empty; ln empty empty.nvcudmp; "
      "tar --remove-files -cf a.tar core_* empty empty.nvcudmp");
  CHECK(list_statuses(workspace) ==
        Lines{"a.tar!/core_1_gpu1_5.nvcudmp ok", "a.tar!/core_1_gpu2_6.nvcudmp ok", "a.tar!/empty.nvcudmp unreadable"});
  CHECK(triage_workspace(workspace).groups.at(0).hosts == Lines{"gpu1", "gpu2"});
}

TEST_CASE("Every compression and tar format is found by content", "[triage]") {
  const Workspace workspace;
  workspace.put("core", "scatter.release.lite");
  workspace.output(
      "bzip2 <core >a; lzma <core >b; lz4 -l <core >c; cat core | zstd --long=31 >d; tar --format=v7 -cf e core; rm "
      "core");
  CHECK(list_statuses(workspace) == Lines{"a ok", "b ok", "c ok", "d ok", "e!/core ok"});
}

TEST_CASE("A file that looks like an input and cannot be read is listed", "[triage]") {
  const Workspace workspace;
  workspace.write("a.7z", std::string("7z\xbc\xaf\x27\x1c\0\4", 8));
  workspace.write("b.tar.gz", "<html>404</html>");
  workspace.write("c.zip", "");
  workspace.write("d", fixture_bytes("scatter.release.lite").substr(0, 30));
  workspace.write("e.json", std::string("\xff\xfe{\0}\0", 6));
  workspace.write("f.nvcudmp", R"({"error": "not found"})");
  workspace.output(
      "ln -s nowhere g.nvcudmp; : >rank3.dump; : >rank3.err; tar -cf none.tar -T /dev/null; gzip -k none.tar");
  CHECK(list_statuses(workspace) == Lines{"a.7z unreadable", "b.tar.gz unreadable", "c.zip truncated", "d truncated",
                                          "e.json unreadable", "f.nvcudmp unreadable", "g.nvcudmp unreadable"});
  CHECK(triage_workspace(workspace, {"rank{rank}.*"}).dumps.back().path == "rank3.dump");
}

TEST_CASE("A log that starts with a brace is streamed, even if it quotes a report", "[triage]") {
  const Workspace workspace;
  write_rank_dumps(workspace, "core_1_gpu7_410", ".nvcudmp");
  workspace.write("train.log", "{\"step\": 1}\n{\"gpucore_version\": \"0.1.0\"}\n" + make_torchrun_log(4));
  workspace.output("seq 1000 >>train.log; truncate -s 400M train.log");
  const std::string text = workspace.output(limit_address_space(300) + "gpucore triage .");
  CHECK_THAT(text, contains("4 dumps in 2 groups.\n") && contains("Rank 2 on gpu7 faulted"));
}

TEST_CASE("A log with null bytes is read, and a report after other text is listed", "[triage]") {
  const Workspace workspace;
  workspace.put("core_1_gpu7_4101.nvcudmp", "trap.lineinfo.lite");
  workspace.write("train.log", std::string(4096, '\0') + make_torchrun_log(2));
  workspace.output("{ echo warning; gpucore analyze core* --format json; } >report.json");
  CHECK(list_statuses(workspace) == Lines{"core_1_gpu7_4101.nvcudmp ok", "report.json unreadable"});
  CHECK(triage_workspace(workspace).dumps.at(0).origin.rank == 1U);
}

TEST_CASE("An address space limit reduces the threads, and loses no dump", "[triage]") {
  const Workspace workspace;
  workspace.output("for i in {1..64}; do cp $FIXTURES/trap.lineinfo.lite.nvcudmp.xz $i; done");
  CHECK_THAT(workspace.output(limit_address_space(4096) + "gpucore triage . --threads 32"),
             contains("64 dumps in 1 group.\n"));
}

TEST_CASE("A report stands for its dump, and counts once beside it", "[triage]") {
  const Workspace workspace;
  for (const std::string name : {"scatter.release.lite", "assertion.release.lite", "thrust_gather.lineinfo.lite",
                                 "hang.lineinfo.lite", "idle.noglobal"}) {
    workspace.put("core_1_gpu7_5.nvcudmp", name);
    const triage::Triage dump_result = triage_workspace(workspace);
    workspace.output("gpucore analyze core* --format json -o report.json");
    CHECK(list_statuses(workspace) == Lines{"core_1_gpu7_5.nvcudmp ok"});
    workspace.output("rm core*");
    const triage::Triage report_result = triage_workspace(workspace);
    REQUIRE(report_result.groups.size() == 1);
    const auto list_fields = [](const triage::Triage& result) {
      const triage::CrashSummary& summary = result.groups[0].summary;
      return Lines{summary.key.signature,
                   summary.cause,
                   summary.kernel,
                   format_source_location(summary.location.value_or(SourceLocation())),
                   result.dumps[0].gpu,
                   result.dumps[0].origin.host,
                   std::to_string(*result.dumps[0].unix_time)};
    };
    CHECK(list_fields(report_result) == list_fields(dump_result));
    workspace.output("rm report.json");
  }
}

TEST_CASE("A ticket's bundle is one crash", "[triage]") {
  const Workspace workspace;
  workspace.put("core_1_gpu7_5.nvcudmp", "scatter.lineinfo.full");
  const std::string signature = triage_workspace(workspace).groups.at(0).summary.key.signature;
  workspace.output("gpucore report core* -o ticket.zip");
  CHECK(list_statuses(workspace) == Lines{"core_1_gpu7_5.nvcudmp ok"});
  workspace.output("rm core*");
  const triage::Triage result = triage_workspace(workspace);
  REQUIRE(result.dumps.size() == 1);
  CHECK(result.groups.at(0).summary.key.signature == signature);
}

TEST_CASE("A report with signatures of another version is not mixed in", "[triage]") {
  const Workspace workspace;
  workspace.output(R"(gpucore analyze "$FIXTURES"/trap.lineinfo.lite.* --format json |
                  sed 's/"signature_version": [0-9]*/"signature_version": 999/' >old.json)");
  CHECK(list_statuses(workspace) == Lines{"old.json unreadable"});
  CHECK(workspace.run("gpucore triage . --baseline old.json").status == 1);
}

TEST_CASE("Progress is shown on a terminal only", "[triage]") {
  if (!can_run("script")) return;
  const Workspace workspace;
  const std::string slow = "(sleep 1; cat \"$FIXTURES\"/trap.lineinfo.lite.*) | gpucore triage - -o result";
  CHECK(mentions(workspace.output("script -qec " + shell_quoted(slow) + " /dev/null"), "Read 0 of 1 files"));
  CHECK(workspace.run(slow).err.empty());
}

}  // namespace gpucore::test
