#include "symbols/source_text.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "support/catch.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view text = "one\ntwo\nthree\nfour\nfive\nsix\n";

}  // namespace

TEST_CASE("source text is shown around a line", "[source]") {
  const ScratchDirectory directory;
  const SourceFile file{directory.write("k.cu", text), text.size()};
  const SourceExcerpt middle = source_excerpt(file, 4, {});
  CHECK(middle.first_line == 2);
  CHECK(middle.lines == Lines{"two", "three", "four", "five", "six"});
  CHECK(middle.reason.empty());
  CHECK(source_excerpt(file, 1, {}).lines == Lines{"one", "two", "three"});
  CHECK(source_excerpt(file, 6, {}, 0).lines == Lines{"six"});
  CHECK_THAT(source_excerpt(file, 7, {}).reason, contains("no line 7"));
}

TEST_CASE("line ends do not count as a change", "[source]") {
  const ScratchDirectory directory;
  const std::string saved = GENERATE("a\nb\n", "a\r\nb\r\n", "a\r\nb\n", "a\rb\r", "a\nb", "\357\273\277a\r\nb\r\n");
  const std::uint64_t compiled_size = GENERATE(4, 6);
  CAPTURE(saved, compiled_size);
  CHECK(source_excerpt({directory.write("k.cu", saved), compiled_size}, 1, {}).lines == Lines{"a", "b"});
}

TEST_CASE("a moved tree is found by root or by prefix", "[source]") {
  const ScratchDirectory directory;
  directory.write("new/src/k.cu", text);
  directory.write("new/k.cu", "another file of the same name\n");
  const SourceFile file{"/build/old/src/k.cu", text.size()};
  CHECK(source_excerpt(file, 1, {}).remedy == Remedy::set_source_root);
  CHECK_THAT(source_excerpt(file, 1, {.roots = {directory.path("typo")}}).reason,
             contains("nor under the directories given"));
  CHECK(source_excerpt(file, 1, {.roots = {directory.path("new")}}, 0).lines == Lines{"one"});
  CHECK(source_excerpt(file, 1, {.prefix_maps = {{"/build/old/", directory.path("new")}}}, 0).lines == Lines{"one"});
  CHECK(source_excerpt(file, 1, {.prefix_maps = {{"/build/ol", directory.path("new")}}}).lines.empty());
  CHECK(source_excerpt({R"(C:\build\src\k.cu)", text.size()}, 1, {.roots = {directory.path("new")}}, 0).lines ==
        Lines{"one"});
}

TEST_CASE("a dump cannot make us show just any file", "[source]") {
  const ScratchDirectory directory;
  const auto refusal = [](const SourceFile& file, const SourceOptions& options = {}) {
    const SourceExcerpt excerpt = source_excerpt(file, 1, options);
    CHECK(excerpt.lines.empty());
    return excerpt.reason;
  };
  const std::string notes = directory.write("notes.txt", text);
  CHECK_THAT(refusal({notes, text.size()}), contains("not named as a source file"));
  CHECK_THAT(refusal({directory.write("k.cu", text), text.size() + 1}), contains("has changed"));

  REQUIRE(symlink(notes.c_str(), directory.path("link.cu").c_str()) == 0);
  CHECK_THAT(refusal({directory.path("link.cu"), text.size()}), contains("no source suffix"));
  REQUIRE(mkfifo(directory.path("pipe.cu").c_str(), S_IRWXU) == 0);
  CHECK_THAT(refusal({directory.path("pipe.cu"), text.size()}), contains("not a regular file"));

  directory.write("root/other.cu", text);
  const SourceOptions rooted{.roots = {directory.path("root")}};
  CHECK_THAT(refusal({directory.path("k.cu")}), contains("records no size"));
  CHECK_THAT(refusal({"../k.cu"}, rooted), contains("records no size"));
  CHECK(source_excerpt({"other.cu"}, 1, rooted, 0).lines == Lines{"one"});
  CHECK(source_excerpt({directory.write("lib/site-packages/ops/k.py", text)}, 1, {}, 0).lines == Lines{"one"});
}

}  // namespace gpucore::test
