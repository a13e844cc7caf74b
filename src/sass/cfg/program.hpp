// The code and constants that control-flow analysis and replay work on. GridProgram reads them from a dump.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "gpucore/gpu_state.hpp"
#include "sass/cfg/index_table.hpp"
#include "sass/instruction.hpp"
#include "symbols/cubin.hpp"

namespace gpucore::sass {

/// What an instruction, a call or a region of code may do.
struct Effects {
  RegisterSet read;  ///< Without cache-policy descriptors, which affect no value.
  RegisterSet written;
  bool clobbers_memory = false;  ///< It writes memory, or waits for other threads that may.
  bool reconverges = false;

  // Only of a single instruction.
  bool is_guarded = false;
  bool is_modelled = true;   ///< False for Operation::other, whose results are unknown whatever it reads.
  bool is_identity = false;  ///< It copies a register to itself, as a third of the instructions under -G do.
  std::uint8_t sole_result = zero_register;  ///< The general register that it writes, if it writes nothing else.

  bool writes_any(const RegisterSet& set) const {
    return sole_result != zero_register ? set.general[sole_result] : written.intersects(set);
  }

  Effects& operator|=(const Effects& other) {
    read |= other.read;
    written |= other.written;
    sole_result = zero_register;
    clobbers_memory |= other.clobbers_memory;
    reconverges |= other.reconverges;
    return *this;
  }
};

/// What has been decoded of one grid's code.
struct InstructionCache {
  template <class Value>
  struct Table {
    static constexpr std::size_t chunk_size = 32;

    /// Null if the instruction at `pc` has no value yet.
    const Value* find_value(Address pc) {
      const std::uint32_t index = indexes[pc / instruction_size];
      return index == IndexTable::absent ? nullptr : &chunks[index / chunk_size][index % chunk_size];
    }

    /// The reference stays valid, since no chunk grows past its capacity.
    const Value& add_value(Address pc, const Value& value) {
      if (chunks.empty() || chunks.back().size() == chunk_size) chunks.emplace_back().reserve(chunk_size);
      indexes[pc / instruction_size] = (chunks.size() - 1) * chunk_size + chunks.back().size();
      return chunks.back().emplace_back(value);
    }

    IndexTable indexes;
    std::vector<std::vector<Value>> chunks;
  };

  Table<Instruction> instructions;
  Table<Effects> effects;
  Instruction last_decoded;  ///< For its effects. It is often requested next.

  /// An instruction in `effects`. Others with the same encoding share its entry, as most do under -G.
  struct EncodedInstruction {
    const std::uint8_t* encoding = nullptr;
    Address pc = 0;
  };

  static constexpr unsigned encoding_hash_bits = 10;
  std::array<EncodedInstruction, std::size_t{1} << encoding_hash_bits> recent_encodings;  ///< By hash.
};

class Program {
 public:
  Program() : own_cache_(std::make_unique<InstructionCache>()), cache_(*own_cache_) {}

  /// Programs with the same code can share a cache, which must outlive them.
  explicit Program(InstructionCache& cache) : cache_(cache) {}

  virtual ~Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Cached. Unknown if there is no code at `pc`.
  const Instruction& get_instruction(Address pc) const {
    const Instruction* cached = pc % instruction_size == 0 ? cache_.instructions.find_value(pc) : nullptr;
    return cached != nullptr ? *cached : add_instruction(pc);
  }

  /// Cached.
  const Effects& get_effects(Address pc) const {
    const Effects* cached = cache_.effects.find_value(pc);
    return cached != nullptr ? *cached : add_effects(pc);
  }

  /// False for a CALL that implements a far branch, from which nothing returns.
  bool is_function_call(const Instruction& instruction) const;

  virtual const Grid& get_grid() const = 0;
  virtual Instruction decode_instruction(Address pc) const = 0;

  /// Empty if there is no code at `pc`.
  virtual std::optional<InstructionHeader> decode_header(Address pc) const = 0;

  /// The instruction's bytes, which stay valid. Empty if there is no code at `pc`, or if the program is not encoded.
  virtual Bytes find_encoding(Address /*pc*/) const { return {}; }

  /// Null if no loaded function contains `pc`.
  virtual const Function* find_function(Address pc) const = 0;

  /// The call instructions of the function that contains `pc`.
  virtual std::vector<Instruction> find_calls(Address pc) const = 0;

  /// The targets of the indirect branch at `pc`. Empty if they are unknown.
  virtual std::vector<Address> find_branch_targets(Address pc) const = 0;

  /// Whether both PCs are in one kernel or one separately compiled function, with the callees inside it.
  virtual bool are_compiled_together(Address pc, Address other_pc) const = 0;

  /// Whether the kernel was compiled with -G, so that reports show variables from its registers.
  virtual bool has_variables() const = 0;

  virtual std::optional<std::uint32_t> read_constant_word(std::uint32_t bank, std::uint64_t offset) const = 0;

 private:
  const Instruction& add_instruction(Address pc) const;
  const Effects& add_effects(Address pc) const;

  std::unique_ptr<InstructionCache> own_cache_;
  InstructionCache& cache_;
};

RegisterSet make_full_register_set();

bool is_jump(Operation operation);

/// Whether the instruction loads a register from memory, so that the warp stalls at the first use.
bool returns_data(const Instruction& instruction);

/// False for an unknown instruction that may write any register, or jump.
bool has_bounded_effects(const Instruction& instruction);

/// The effects of a callee that is not analysed. One that was compiled with its caller follows no calling convention.
const Effects& get_call_effects(bool follows_abi);

}  // namespace gpucore::sass
