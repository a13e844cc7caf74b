// What instructions do, and the order of their operands.
#pragma once

#include <cstdint>

namespace gpucore::sass {

/// A uniform instruction (UIADD3) has the operation of its twin (IADD3), on uniform registers. Each comment lists
/// `results = sources`; p, q, u and v are predicates. An operand of two words makes the operation 64 bits wide.
enum class Operation : std::uint8_t {
  unknown,
  other,  ///< Its results are known to be written, but their values are not modelled. It does not jump.

  // Moves
  move,               ///< MOV, UMOV, R2UR, CS2R from SRZ: d = a
  read_special,       ///< S2R, S2UR, CS2R: d = special register
  select,             ///< SEL, FSEL: d = a, b, p.  p ? a : b. FSEL's negated and absolute are a float's.
  permute,            ///< PRMT in its default mode: d = a, selector, c
  half_fma,           ///< HFMA2 of -RZ, RZ and an immediate, the compiler's other way to load one: d = immediate
  pack_predicates,    ///< P2R: d = a, mask.  Byte `modifiers.byte` of a takes the predicates' bits under the mask.
  unpack_predicates,  ///< R2P: each predicate of the mask = a, mask.  `results` is empty; see written().

  // Integers
  add3,             ///< IADD3: d, u, v = a, b, c, p, q.  u and v carry out; p and q carry in if `extended`.
  add,              ///< IADD, VIADD: d, u = a, b, p.  As add3. VIADD has only d = a, b.
  multiply_add,     ///< IMAD: d, u = a, b, c, p.  `wide`: d and c are pairs. `high`: c is a pair, d the sum's top.
  shift_add,        ///< LEA: d, u = a, b, c, shift, p.  (a << shift) + b; `high`: the top of (c:a << shift), + b.
  funnel_shift,     ///< SHF: d = low, shift, high
  logic,            ///< LOP3: u, d = a, b, c, table, p.  u = (d != 0) `combine` p.
  predicate_logic,  ///< PLOP3: u, v = p, q, r, table of u, table of v
  compare,       ///< ISETP: u, v = a, b, p, q.  u = (a ? b) `combine` p, v = !(a ? b) `combine` p. q: see `extended`.
  min_max,       ///< IMNMX, VIMNMX: d = a, b, p.  p ? min : max
  add_min_max,   ///< VIADDMNMX: d = a, b, c, p.  p ? min(a + b, c) : max(a + b, c)
  min_max3,      ///< VIMNMX3: d = a, b, c, p
  absolute,      ///< IABS: d = a
  extend,        ///< SGXT: d = a, bit count
  bit_mask,      ///< BMSK: d = position, width
  count_bits,    ///< POPC: d = a
  find_leading,  ///< FLO: d, u = a
  reverse_bits,  ///< BREV: d = a

  // The floating-point steps of an integer division
  to_float_up,           ///< I2F.RP to F32, from 32 or 64 bits: d = a
  reciprocal,            ///< MUFU.RCP: d = a
  truncate_to_unsigned,  ///< F2I.U32.TRUNC and F2I.U64.TRUNC from F32: d = a

  // Across the warp
  shuffle,  ///< SHFL: u, d = a, lane, clamp and segment mask
  vote,     ///< VOTE, VOTEU: d, u = p

  // Memory: see Instruction::accesses. A load's data is its last result, a store's its first source; 32 bytes take
  // two operands. A copy or store that signals an mbarrier has that as its last access.
  load,             ///< LD, LDG, LDS, LDL, LDC, ULDC, LDCU
  store,            ///< ST, STG, STS, STL, STAS
  atomic,           ///< ATOM, ATOMG, ATOMS, RED, REDG, REDAS
  load_matrix,      ///< LDSM
  store_matrix,     ///< STSM
  async_copy,       ///< LDGSTS
  bulk_copy,        ///< UBLKCP, UBLKRED: the first source is the size, in units of 16 bytes
  tensor_copy,      ///< UTMALDG, UTMASTG, UTMAREDG: the global access is that of the 128-byte tensor map
  mbarrier_wait,    ///< SYNCS.PHASECHK: u = phase
  mbarrier_update,  ///< Every other SYNCS on an mbarrier, and ARRIVES
  texture,          ///< TEX, TLD, SULD, SUST and their kin. They have no `accesses`.
  query_space,      ///< QSPC: whether a generic address lies in a space. It has no `accesses`.

  // Control. One that has a predicate among its sources acts only if that and the guard both hold.
  branch,            ///< BRA, JMP: to `target`. With `conditional`, it may fall through whatever its predicates are.
  indirect_branch,   ///< BRX, JMX: to `target` + the register pair among its sources
  call,              ///< CALL: to `target`, + the register pair among its sources if there is one
  return_from_call,  ///< RET: to `target` + the register pair among its sources
  exit,              ///< EXIT, KILL
  load_pc,           ///< LEPC: d = `target`
  begin_divergence,  ///< BSSY: barrier = p.  The lanes meet again at `target`.
  reconverge,        ///< BSYNC: p, barrier
  leave_divergence,  ///< BREAK: p, barrier
  warp_sync,         ///< WARPSYNC: p, mask.  .ALL has no mask; .COLLECTIVE has the `target` at which it ends.
  barrier_wait,      ///< BAR.SYNC, BAR.RED: barrier number, thread count (0 for the whole block)
  barrier_arrive,    ///< BAR.ARV: barrier number, thread count
  cluster_wait,      ///< UCGABAR_WAIT
  trap,              ///< BPT
  sleep,             ///< NANOSLEEP
  no_operation,      ///< NOP, YIELD
};

/// Bit 0 is less, bit 1 equal and bit 2 greater.
enum class Comparison : std::uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

enum class Combination : std::uint8_t { both, either, differ };

enum class WarpMode : std::uint8_t { none, index, up, down, butterfly, all, any, equal };

/// Each has a meaning only for the operations that have it.
struct Modifiers {
  bool is_signed = true;      ///< False for .U8, .U16, .U32 and .U64.
  bool wide = false;          ///< IMAD.WIDE; SHF.U64 and SHF.S64
  bool high = false;          ///< .HI
  bool extended = false;      ///< .X adds the carries in. ISETP.EX compares top halves, with q from the low halves.
  bool sign_extend = false;   ///< LEA.HI.SX32: c is the sign of a.
  bool right = false;         ///< SHF.R
  bool wrap = false;          ///< .W: the count wraps instead of saturating.
  bool shift_amount = false;  ///< FLO.SH
  bool conditional = false;   ///< BRA.DIV, BRA.CONV and BRA.U: it depends on the rest of the warp.
  bool strong = false;        ///< .STRONG and .MMIO: the access sees what other threads write, as a volatile one must.
  bool multicast = false;     ///< .MULTICAST: a copy writes the shared memory of several blocks.
  std::uint8_t byte = 0;      ///< P2R and R2P
  Comparison comparison = Comparison::never;
  Combination combine = Combination::either;
  WarpMode warp_mode = WarpMode::none;
};

/// Those whose values a dump can give. The others keep their numbers.
enum class SpecialRegister : std::uint8_t {
  lane_id = 0,
  thread_x = 33,
  thread_y = 34,
  thread_z = 35,
  block_x = 37,
  block_y = 38,
  block_z = 39,
  shared_window_low = 48,   ///< SR_SWINLO
  shared_window_high = 47,  ///< SR_SWINHI
  lanes_equal = 56,
  lanes_below = 57,
  lanes_up_to = 58,
  lanes_above = 59,
  lanes_from = 60,
  rank_in_cluster = 136,  ///< SR_CgaCtaId
  zero = 255,
};

}  // namespace gpucore::sass
