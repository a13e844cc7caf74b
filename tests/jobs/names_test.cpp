#include "gpucore/error.hpp"
#include "jobs/duration.hpp"
#include "jobs/name_pattern.hpp"
#include "support/catch.hpp"

namespace gpucore::jobs {
namespace {

std::string text_of(const Origin& origin) {
  const auto number = [](std::optional<std::uint32_t> value) { return value ? std::to_string(*value) : ""; };
  return origin.host + "|" + origin.job + "|" + number(origin.rank) + "|" + number(origin.job_size) + "|" +
         number(origin.process_id);
}

std::string read_name(std::string_view path, const std::vector<std::string>& patterns = {}) {
  return text_of(DumpNames(patterns).origin_of(path));
}

}  // namespace

TEST_CASE("The usual names give host, job, rank and process", "[jobs]") {
  CHECK(read_name("a/core_1800000000_gpu_7.lab_4117.nvcudmp") == "gpu_7.lab||||4117");
  CHECK(read_name("cuda_coredump_10.0.3.7.4117.1800000000.zst") == "10.0.3.7||||4117");
  CHECK(read_name("dumps/gpu7/core.cuda.1800000000.4117") == "gpu7||||4117");
  CHECK(read_name("gpucore.job-77.3.rank-12-of-64.host-n1.lab.pid-9.ab12cd34.nvcudmp.gz") == "n1.lab|77.3|12|64|9");
  CHECK(read_name("gpucore.job-77.rank-12.host-n1.pid-9.x.nvcudmp") == "n1|77|12||9");
  CHECK(read_name("gpucore.rank-0-of-2.host-n1.pid-9.x.nvcudmp") == "n1||0|2|9");
  CHECK(read_name("gpucore.host-n1.pid-9.x.nvcudmp") == "n1||||9");
}

TEST_CASE("Other names leave everything unknown", "[jobs]") {
  for (const char* name : {"rank3.cuda", "core.4117", "core_x_host_1.nvcudmp", "core_1_a/b_2.nvcudmp", ""}) {
    CHECK(read_name(name) == "||||");
  }
}

TEST_CASE("A pattern matches the end of a path, and the usual names fill in the rest", "[jobs]") {
  CHECK(read_name("/runs/j9/r12/core_1_n1_5.nvcudmp", {"{job}/r{rank}/*"}) == "n1|j9|12||5");
  CHECK(read_name("dump.n1.lab.42", {"dump.%h.%p"}) == "n1.lab||||42");
  CHECK(read_name("rank12.cuda", {"other{rank}", "rank{rank}*"}) == "||12||");
  CHECK(read_name("worker12", {"*{rank}"}) == "||12||");
  CHECK(read_name("a/b/rank1", {"{job}/a/b/rank{rank}"}) == "||||");
  CHECK(read_name("rank99999999999", {"rank{rank}"}) == "||||");
  CHECK(read_name(std::string(250, 'a'), {"*a*a*a*a*a*a*a*a*a*a*a*a*b{rank}"}) == "||||");
}

TEST_CASE("A pattern that can give nothing is refused", "[jobs]") {
  CHECK_THROWS_AS(NamePattern("core.{node}"), Error);
  CHECK_THROWS_AS(NamePattern("core.*"), Error);
  CHECK_THROWS_AS(NamePattern("(?<rank>[0-9]+)"), Error);
}

TEST_CASE("Durations are read as people write them", "[jobs]") {
  CHECK(parse_duration("90") == 90.0);
  CHECK(parse_duration("500ms") == 0.5);
  CHECK(parse_duration("1.5m") == 90.0);
  CHECK(parse_duration("1h30m") == 5400.0);
  for (const char* bad : {"", "0", "-1s", "m", "1x", "1h30", "inf", "nan", "1 s"}) CHECK_FALSE(parse_duration(bad));
}

}  // namespace gpucore::jobs
