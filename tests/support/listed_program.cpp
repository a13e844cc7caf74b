#include "support/listed_program.hpp"

#include <map>
#include <sstream>
#include <utility>

namespace gpucore::test {
namespace {

sass::Operation parse_operation(const std::string& name) {
  using enum sass::Operation;
  static const std::map<std::string, sass::Operation> operations{{"unknown", unknown},
                                                                 {"other", other},
                                                                 {"move", move},
                                                                 {"read_special", read_special},
                                                                 {"select", select},
                                                                 {"permute", permute},
                                                                 {"add3", add3},
                                                                 {"add", add},
                                                                 {"multiply_add", multiply_add},
                                                                 {"shift_add", shift_add},
                                                                 {"funnel_shift", funnel_shift},
                                                                 {"logic", logic},
                                                                 {"predicate_logic", predicate_logic},
                                                                 {"compare", compare},
                                                                 {"min_max", min_max},
                                                                 {"absolute", absolute},
                                                                 {"extend", extend},
                                                                 {"bit_mask", bit_mask},
                                                                 {"count_bits", count_bits},
                                                                 {"find_leading", find_leading},
                                                                 {"pack_predicates", pack_predicates},
                                                                 {"unpack_predicates", unpack_predicates},
                                                                 {"vote", vote},
                                                                 {"load", load},
                                                                 {"store", store},
                                                                 {"branch", branch},
                                                                 {"indirect_branch", indirect_branch},
                                                                 {"call", call},
                                                                 {"return", return_from_call},
                                                                 {"exit", exit},
                                                                 {"barrier_wait", barrier_wait},
                                                                 {"sleep", sass::Operation::sleep},
                                                                 {"nop", no_operation}};
  return operations.at(name);
}

void apply_modifier(const std::string& name, sass::Modifiers& modifiers) {
  using sass::Modifiers;
  static const std::map<std::string, bool Modifiers::*> flags{
      {"WIDE", &Modifiers::wide},        {"HI", &Modifiers::high}, {"X", &Modifiers::extended},
      {"SX32", &Modifiers::sign_extend}, {"R", &Modifiers::right}, {"W", &Modifiers::wrap}};
  static const std::map<std::string, sass::Comparison> comparisons{{"LT", sass::Comparison::less},
                                                                   {"GE", sass::Comparison::greater_equal},
                                                                   {"GT", sass::Comparison::greater},
                                                                   {"EQ", sass::Comparison::equal},
                                                                   {"NE", sass::Comparison::not_equal}};
  if (name == "U") {
    modifiers.is_signed = false;
  } else if (name == "ANY") {
    modifiers.warp_mode = sass::WarpMode::any;
  } else if (comparisons.contains(name)) {
    modifiers.comparison = comparisons.at(name);
    modifiers.combine = sass::Combination::both;
  } else {
    modifiers.*flags.at(name) = true;
  }
}

sass::Operand parse_operand(std::string text) {
  using enum sass::OperandKind;
  sass::Operand operand;
  if (const std::size_t colon = text.find(':'); colon != std::string::npos) {
    operand.words = static_cast<std::uint8_t>(std::stoi(text.substr(colon + 1)));
    text.erase(colon);
  }
  const std::size_t name_start = text.find_first_not_of("-!~");
  if (std::isdigit(static_cast<unsigned char>(text[name_start])) != 0) {
    return {.kind = immediate, .words = operand.words, .value = std::stoll(text, nullptr, 0)};
  }
  operand.negated = text[0] == '-';
  operand.inverted = name_start != 0 && !operand.negated;
  text.erase(0, name_start);
  if (text[0] == 'c') {
    operand.kind = constant;
    operand.value = std::stoll(text.substr(1), nullptr, 16);
    return operand;
  }
  static const std::map<std::string, sass::OperandKind> kinds{{"R", general_register},
                                                              {"UR", uniform_register},
                                                              {"P", predicate},
                                                              {"UP", uniform_predicate},
                                                              {"SR", special_register}};
  const std::size_t number_start = text.find_first_of("0123456789ZT");
  operand.kind = kinds.at(text.substr(0, number_start));
  const std::string number = text.substr(number_start);
  operand.number = number == "Z"   ? sass::zero_register
                   : number == "T" ? sass::true_predicate
                                   : static_cast<std::uint8_t>(std::stoi(number));
  return operand;
}

sass::MemoryAccess parse_access(const std::string& text, const sass::Instruction& instruction) {
  static const std::map<std::string, AddressSpace> spaces{{"global", AddressSpace::global},
                                                          {"shared", AddressSpace::shared},
                                                          {"local", AddressSpace::local},
                                                          {"constant", AddressSpace::constant}};
  const std::size_t open = text.find('[');
  const std::size_t end = text.find_first_of("+]");
  const sass::Operand address = parse_operand(text.substr(open + 1, end - open - 1));
  sass::MemoryAccess access{
      .space = spaces.at(text.substr(0, open)),
      .type = instruction.operation == sass::Operation::store ? AccessType::write : AccessType::read,
      .size = static_cast<std::uint16_t>(4 * (instruction.results.empty() ? 1 : instruction.results[0].words)),
      .offset = text[end] == '+' ? std::stoi(text.substr(end + 1), nullptr, 0) : 0};
  (address.kind == sass::OperandKind::uniform_register ? access.uniform : access.base) = address;
  return access;
}

void parse_mnemonic(const std::string& text, sass::Instruction& instruction) {
  std::istringstream parts(text);
  std::string part;
  std::getline(parts, part, '.');
  instruction.operation = parse_operation(part);
  while (std::getline(parts, part, '.')) apply_modifier(part, instruction.modifiers);
  if (instruction.operation == sass::Operation::load) instruction.schedule.write_scoreboard = 0;
}

}  // namespace

ListedProgram::ListedProgram(std::vector<sass::Instruction> instructions)
    : listed_instructions_(std::move(instructions)) {
  functions_.back().size = listed_instructions_.size() * sass::instruction_size;
}

ListedProgram::ListedProgram(std::string_view listing) {
  grid.parameters.size = 64;
  std::istringstream lines{std::string(listing)};
  for (std::string line; std::getline(lines, line, ';') && line.find_first_not_of(" \n") != std::string::npos;) {
    sass::Instruction instruction{.pc = get_pc(listed_instructions_.size()), .guard = parse_operand("PT")};
    bool has_mnemonic = false;
    bool is_result = line.find('=') != std::string::npos;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word == "function") {
        functions_.push_back({.address = instruction.pc, .is_function = true});
      } else if (word == "wait") {
        instruction.schedule.waits_for = 1;
      } else if (word[0] == '@') {
        instruction.guard = parse_operand(word.substr(1));
      } else if (!std::exchange(has_mnemonic, true)) {
        parse_mnemonic(word, instruction);
      } else if (word == "=") {
        is_result = false;
      } else if (word.starts_with("->")) {
        instruction.target = get_pc(std::stoul(word.substr(2)));
      } else if (word.ends_with(']')) {
        instruction.accesses.push_back(parse_access(word, instruction));
      } else if (is_result) {
        instruction.results.push_back(parse_operand(word));
      } else {
        instruction.sources.push_back(parse_operand(word));
      }
    }
    listed_instructions_.push_back(instruction);
    functions_.back().size += sass::instruction_size;
  }
}

sass::Instruction ListedProgram::decode_instruction(Address pc) const {
  const std::size_t index = (pc - entry) / sass::instruction_size;
  return index < listed_instructions_.size() ? listed_instructions_[index] : sass::Instruction{.pc = pc};
}

std::optional<sass::InstructionHeader> ListedProgram::decode_header(Address pc) const {
  if (find_function(pc) == nullptr) return std::nullopt;
  const sass::Instruction instruction = decode_instruction(pc);
  return sass::InstructionHeader{sass::is_jump(instruction.operation) || !sass::has_bounded_effects(instruction),
                                 instruction.schedule.waits_for};
}

const Function* ListedProgram::find_function(Address pc) const {
  for (const Function& function : functions_) {
    if (function.contains(pc)) return &function;
  }
  return nullptr;
}

std::vector<sass::Instruction> ListedProgram::find_calls(Address pc) const {
  std::vector<sass::Instruction> calls = listed_instructions_;
  std::erase_if(calls, [&](const sass::Instruction& instruction) {
    return instruction.operation != sass::Operation::call || !are_compiled_together(pc, instruction.pc);
  });
  return calls;
}

std::optional<std::uint32_t> ListedProgram::read_constant_word(std::uint32_t bank, std::uint64_t offset) const {
  const std::uint64_t index = (offset - parameter_offset) / sizeof(std::uint32_t);
  return bank == 0 && index < parameter_words.size() ? std::optional(parameter_words[index]) : std::nullopt;
}

}  // namespace gpucore::test
