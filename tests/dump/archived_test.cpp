// A dump in a tar or zip archive, as CI systems and tickets hand them over.
#include "support/catch.hpp"
#include "support/workspace.hpp"

namespace gpucore::test {

TEST_CASE("an archive stands for the one dump in it", "[archived]") {
  const Workspace directory;
  directory.put("job/my core", "scatter.lineinfo.lite");
  directory.write("job/log.txt", "CUDA error\n");
  const std::string command = GENERATE(
      "tar cf a job && gpucore analyze a", "tar czf a job && cat a | gpucore analyze -",
      "tar czf a job && gpucore analyze - < a", "gzip job/* && tar cf b job && tar czf a b && gpucore analyze a",
      "gzip < 'job/my core' | gzip > a && gpucore analyze a", "mv job 'job!' && gpucore analyze 'job!/my core'",
      "tar --format=v7 -cf a job && gpucore analyze a",
      "ln job/my* link && tar cf a job link && gpucore analyze a && gpucore analyze 'a!/link'",
      "tar cf a job && gpucore backtrace a", "gpucore report 'job/my core' -o a.zip > log && gpucore analyze a.zip");
  CAPTURE(command);
  CHECK_THAT(directory.output(command), contains("(37,0,0) of block (2,0,0)"));
}

TEST_CASE("of several dumps in an archive, one is named as triage names it", "[archived]") {
  const Workspace directory;
  directory.put("job/first", "scatter.lineinfo.lite");
  directory.put("job/second", "trap.release.lite");
  directory.output("tar czf night.tgz ./job/first ./job/second");

  const CommandResult unnamed = directory.run("gpucore analyze night.tgz");
  CHECK(unnamed.status == 1);
  CHECK_THAT(unnamed.err, contains("it holds 2 dumps"));
  CHECK_THAT(unnamed.err, contains("'night.tgz!/job/first'"));
  CHECK_THAT(directory.output("gpucore triage night.tgz"), contains("night.tgz!/job/second"));
  CHECK_THAT(directory.output("gpucore analyze 'night.tgz!/job/second'"), contains("Trap in validate"));
  CHECK_THAT(directory.run("gpucore analyze 'night.tgz!/job/third'").err, contains("no such member"));
  CHECK_THAT(directory.run("gpucore analyze 'night.tgz!/job/first' -o night.tgz").err, contains("it is an input"));
}

TEST_CASE("what cannot be unpacked into a dump is named", "[archived]") {
  const Workspace directory;
  directory.write("log.txt", "CUDA error\n");
  CHECK_THAT(directory.run("tar cf a log.txt && gpucore analyze a").err, contains("no GPU core dump in it"));
}

}  // namespace gpucore::test
