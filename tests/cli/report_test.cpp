#include <filesystem>

#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/dump_builder.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

TEST_CASE("report bundles every view and a dump with the same diagnosis", "[report]") {
  if (!can_run("unzip")) return;
  const ScratchDirectory directory;
  const std::string zip = directory.path("ticket.zip");
  const CommandResult result = run_gpucore({"report", fixture("scatter.debug.full"), "-o", zip});
  REQUIRE(result.status == 0);
  CHECK_THAT(result.out, contains("the registers of 1 of 2 warps") && contains("never included"));
  CHECK(run_shell("unzip -Z1 " + zip).out ==
        "README.txt\ntitle.txt\nticket.md\nticket.jira\nreport.html\nreport.json\nminimised.nvcudmp\n");
  CHECK(run_shell("unzip -p " + zip + " ticket.md").out ==
        run_gpucore({"analyze", fixture("scatter.debug.full"), "--format", "markdown"}).out);
  CHECK(run_shell("unzip -p " + zip + " minimised.nvcudmp | gpucore analyze - --format title").out ==
        run_shell("unzip -p " + zip + " title.txt").out);

  const std::string first = read_file(zip);
  REQUIRE(run_gpucore({"report", fixture("scatter.debug.full"), "-o", zip}).status == 0);
  CHECK((read_file(zip) == first));
}

TEST_CASE("a planted secret is in the bundle, and with --redact it is not", "[report]") {
  if (!can_run("unzip")) return;
  const ScratchDirectory directory;
  DumpSpec spec = fixture_spec("scatter.debug.full");
  std::uint32_t value = 987654321;
  spec.devices[0].grids[0].parameters.replace(24, sizeof value, as_text(bytes_of(value)));
  const std::string dump = directory.write("secret-user/core_1_secret-host_2.nvcudmp", build_dump(spec));
  std::string source = read_file(project_path("fixtures/src/scatter.cu"));
  directory.write("secret-directory/scatter.cu", source.replace(source.find("// FAULT"), 8, "secret-t"));

  const std::string command = "cd " + directory.path() + " && gpucore report " + dump +
                              " --prefix-map /srv/crashlab=secret-directory -o t.zip ";
  const std::string unpack = " && unzip -p t.zip && unzip -Z1 t.zip";
  const std::string plain = run_shell(command + unpack).out;
  const std::string redacted = run_shell(command + "--redact" + unpack).out;
  for (const char* secret : {"987654321", "secret-user", "secret-host", "secret-t", "crashlab", "minimised.nvcudmp"}) {
    INFO(secret);
    CHECK(plain.find(secret) != std::string::npos);
    CHECK(redacted.find(secret) == std::string::npos);
  }
  CHECK_THAT(redacted, contains("scatter.cu:9, by thread (37,0,0) of block (2,0,0)"));
}

TEST_CASE("a cut dump gets its reports, and the reason why it is not bundled", "[report]") {
  const ScratchDirectory directory;
  const std::string bytes = fixture_bytes("scatter.lineinfo.lite");
  const CommandResult result = run_gpucore(
      {"report", directory.write("cut", bytes.substr(0, bytes.size() / 10 * 9)), "-o", directory.path("t.zip")});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("report.html") && contains("truncated cannot be minimised"));
}

TEST_CASE("report writes over no input, and leaves nothing when it fails", "[report]") {
  const ScratchDirectory directory;
  const std::string bytes = fixture_bytes("scatter.lineinfo.lite");
  const std::string dump = directory.write("core", bytes);
  const std::string source = directory.write("scatter.cu", read_file(project_path("fixtures/src/scatter.cu")));
  CHECK(run_gpucore({"report", dump, "-o", dump}).status == 2);
  CHECK(run_gpucore({"report", dump, "--prefix-map", "/srv/crashlab=" + directory.path(), "-o", source}).status == 2);
  CHECK(run_gpucore({"report", dump}).status == 2);
  CHECK((read_file(dump) == bytes));
  CHECK(run_gpucore({"report", directory.write("text", "no dump"), "-o", directory.path("t.zip")}).status == 1);
  CHECK_FALSE(std::filesystem::exists(directory.path("t.zip")));
}

}  // namespace gpucore::test
