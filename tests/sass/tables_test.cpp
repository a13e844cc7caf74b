#include <iterator>
#include <random>
#include <set>
#include <sstream>

#include "formats/sass_opcodes.hpp"
#include "sass/cfg/program.hpp"
#include "sass/pattern.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/sass.hpp"

using namespace gpucore;
using test::encoded;

namespace {

/// A line of fixtures/sass, which scripts/check-decoder wrote from nvdisasm's output.
struct Sample {
  std::string digits;
  std::string text;
  std::string written;  ///< "?" where nvdisasm does not say.
};

std::vector<Sample> samples_of(unsigned architecture) {
  std::istringstream file(
      test::read_file(test::project_path("fixtures/sass/sm_" + std::to_string(architecture) + ".tsv")));
  std::vector<Sample> samples;
  for (Sample sample;
       std::getline(std::getline(std::getline(file, sample.digits, '\t'), sample.text, '\t'), sample.written);) {
    samples.push_back(sample);
  }
  return samples;
}

std::set<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

constexpr std::array sampled_architectures = {70U, 75U, 80U, 86U, 87U, 88U, 89U, 90U, 100U, 103U, 110U, 120U, 121U};

}  // namespace

TEST_CASE("every pattern of the tables parses", "[decode]") {
  for (const sass_format::Row& row : sass_format::rows) {
    INFO(row.pattern);
    CHECK_FALSE(sass::parse_pattern(row.pattern).mnemonic.empty());
  }
}

TEST_CASE("a mistake in a pattern is noticed", "[decode]") {
  for (const char* pattern : {"X $missing", "X ( R16", "X R16 )", "X R16%", "X read[nowhere ]", "X ?73"}) {
    INFO(pattern);
    CHECK_THROWS_AS(sass::parse_pattern(pattern), std::logic_error);
  }
}

TEST_CASE("the decoder agrees with nvdisasm on each architecture's sample", "[decode]") {
  for (const unsigned architecture : sampled_architectures) {
    const std::vector<Sample> samples = samples_of(architecture);
    REQUIRE(samples.size() > 300);
    Address sample_pc = 0;
    for (const Sample& sample : samples) {
      INFO("sm_" << architecture << " " << sample.digits << " " << sample.text);
      CHECK(sass::disassemble(encoded(sample.digits), architecture, sample_pc) == sample.text);
      const sass::RegisterSet written = sass::decode(encoded(sample.digits), architecture, sample_pc).written();
      if (sample.written != "?") CHECK(words_of(test::names_in(written)) == words_of(sample.written));
      sample_pc += sass::instruction_size;
    }
  }
}

TEST_CASE("a damaged instruction has text exactly when it is known", "[decode]") {
  std::mt19937 random(3);
  std::size_t known = 0;
  std::size_t unknown = 0;
  for (const unsigned architecture : sampled_architectures) {
    for (const Sample& sample : samples_of(architecture)) {
      auto code = encoded(sample.digits);
      for (int flips = 0; flips < 4; ++flips) {
        code[random() % 12] ^= 1U << (random() % 8);
        const bool is_known = sass::decode(code, architecture, 0).known();
        ++(is_known ? known : unknown);
        if (is_known == sass::disassemble(code, architecture, 0).empty()) FAIL(sample.digits);
      }
    }
  }
  CHECK(known > 1000);
  CHECK(unknown > 1000);
}

TEST_CASE("every row's operation agrees with its opcode's class", "[decode]") {
  for (const sass_format::Row& row : sass_format::rows) {
    using enum sass::Operation;
    const bool is_control = sass::is_jump(row.operation) || row.operation == trap || row.operation == reconverge ||
                            row.operation == warp_sync;
    INFO(row.pattern);
    if (is_control) CHECK(sass_format::control_opcodes.contains(row.opcode));
  }
}

TEST_CASE("an instruction with an unknown modifier clobbers what it writes, but not every register", "[decode]") {
  constexpr unsigned unused_bit = 104;
  std::size_t bounded_count = 0;
  for (const unsigned architecture : sampled_architectures) {
    for (const Sample& sample : samples_of(architecture)) {
      auto code = encoded(sample.digits);
      sass::RegisterSet written = sass::decode(code, architecture, 0).written();
      code[unused_bit / 8] ^= 1U << unused_bit % 8;
      const sass::Instruction damaged = sass::decode(code, architecture, 0);
      if (damaged.known() || !sass::has_bounded_effects(damaged)) continue;
      written -= damaged.written();
      if (written.general.any() || written.uniform.any()) FAIL(sample.text);
      bounded_count += damaged.written().general.count() <= 16 ? 1 : 0;
    }
  }
  CHECK(bounded_count > 4000);
}
