#include <algorithm>
#include <random>

#include "io/format.hpp"
#include "io/text.hpp"
#include "jobs/torchrun_summary.hpp"
#include "support/catch.hpp"

namespace gpucore::test {
namespace {

using WorkerList = std::vector<std::string>;

/// `prefix` starts each line, with "@" replaced by a number that differs between lines.
std::string make_summary_entry(const std::string& host, int rank, int process_id, const std::string& prefix = "",
                               const std::string& line_end = "\n") {
  std::string text;
  int line_number = 10;
  for (const std::string& line :
       {std::string("[0]:"), std::string("  time      : 2026-05-14_18:45:18"), "  host      : " + host,
        format_text("  rank      : {} (local_rank: 7)", rank), format_text("  exitcode  : -6 (pid: {})", process_id),
        std::string("  error_file: <N/A>")}) {
    text += replaced(prefix, "@", std::to_string(++line_number)) + line + line_end;
  }
  return text;
}

/// "HOST JOB RANK PID" of each worker, sorted.
WorkerList parse_workers(std::string_view log, std::size_t chunk_size = 1000) {
  jobs::TorchrunLogReader reader("log");
  for (std::size_t offset = 0; offset < log.size(); offset += chunk_size)
    reader.add_text(log.substr(offset, chunk_size));
  WorkerList workers;
  for (const jobs::Origin& worker : reader.take_workers())
    workers.push_back(format_text("{} {} {} {}", worker.host, worker.job, *worker.rank, *worker.process_id));
  std::ranges::sort(workers);
  return workers;
}

/// Merges the lines of `texts` in a random order that keeps each text's own order.
std::string interleave_lines(std::vector<std::string_view> texts, std::mt19937& random) {
  std::string merged;
  while (!texts.empty()) {
    merged.append(take_until(texts[random() % texts.size()], '\n')) += '\n';
    std::erase(texts, "");
  }
  return merged;
}

}  // namespace

TEST_CASE("torchrun's summary is found in any chunks, and after any prefix", "[triage][torchrun]") {
  const WorkerList expected = {"n1.lab log 15 70"};
  for (const std::size_t chunk_size : {1, 7, 1000})
    CHECK(parse_workers("noise\n" + make_summary_entry("n1.lab", 15, 70), chunk_size) == expected);
  for (const std::string prefix : {"2026-05-14T18:45:18.@Z ", "May 14 18:45:@ n1 job[7]: ", "[ 12.@] ", "17787843000@,",
                                   "#5 2.@ ", "    @\t", "\x1b[36mtrainer-1  |\x1b[0m "}) {
    CAPTURE(prefix);
    CHECK(parse_workers(make_summary_entry("n1.lab", 15, 70, prefix, "\r\n")) == expected);
  }
  CHECK(parse_workers(make_summary_entry("n1.lab", 15, 70, R"({"log":")", "\\n\"}\n")) == expected);
  CHECK(parse_workers(std::string(2000, '%') + "\r" + make_summary_entry("n1.lab", 15, 70, "", "\r")) == expected);
  CHECK(parse_workers(std::string(100'000, 'x') + "\n" + make_summary_entry("n1.lab", 15, 70, " 3: ")) == expected);
}

TEST_CASE("A log's summaries are one job until a rank repeats", "[triage][torchrun]") {
  CHECK(parse_workers(make_summary_entry("n1", 0, 70) + make_summary_entry("n2", 8, 71) +
                      make_summary_entry("n1", 0, 90)) == WorkerList{"n1 log 0 70", "n1 log#2 0 90", "n2 log 8 71"});
}

TEST_CASE("Interleaved lines are separated by their prefix, and never give a wrong rank",
          "[triage][torchrun][property]") {
  const std::string prefix = GENERATE("#: ", "[pod/trainer-#/pytorch] 2026-05-14T18:45:18.@Z ",
                                      "10.0.0.#: ", "18:45:@ trainer-#  | ", "[1,#]<stderr>:", "");
  CAPTURE(prefix);
  const WorkerList expected = {"n0 log 0 70", "n0 log 1 71", "n1 log 8 70", "n1 log 9 71"};
  const std::string first_prefix = replaced(prefix, "#", "0");
  const std::string second_prefix = replaced(prefix, "#", "1");
  const std::string first =
      make_summary_entry("n0", 0, 70, first_prefix) + make_summary_entry("n0", 1, 71, first_prefix);
  const std::string second =
      make_summary_entry("n1", 8, 70, second_prefix) + make_summary_entry("n1", 9, 71, second_prefix);
  std::mt19937 random(11);
  for (int trial = 0; trial < 200; ++trial) {
    const WorkerList workers = parse_workers(interleave_lines({first, second}, random));
    REQUIRE(std::ranges::includes(expected, workers));
    if (!prefix.empty()) REQUIRE(workers == expected);
  }
}

TEST_CASE("Lines of two writers are not combined into one entry", "[triage][torchrun]") {
  CHECK(
      parse_workers("0:   host      : n1\n1:   rank      : 8 (local_rank: 0)\n1:   exitcode  : 1 (pid: 5)\n").empty());
  CHECK(parse_workers("  host      : n1\nnoise\n  rank      : 8 (local_rank: 0)\n  exitcode  : 1 (pid: 5)\n").empty());
}

}  // namespace gpucore::test
