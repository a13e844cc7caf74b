// The SASS instructions of sm_70 to sm_121, by opcode. sass_notation.hpp explains the patterns.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "formats/sass_operation.hpp"

namespace gpucore::sass_format {

/// Of the rows with an instruction's opcode, the first that matches describes it.
struct Row {
  std::uint16_t opcode = 0;
  std::string_view forms;  ///< A digit for each value that bits 9 to 11 can have.
  std::uint8_t since = 0;  ///< The first and last architecture.
  std::uint8_t until = 0;
  sass::Operation operation = sass::Operation::unknown;
  std::string_view pattern;
};

struct OpcodeRange {
  std::uint16_t first = 0;
  std::uint16_t last = 0;

  constexpr bool contains(std::uint64_t opcode) const { return first <= opcode && opcode <= last; }
};

// What holds for every row, and is assumed of an instruction that matches none. tests/sass/tables_test.cpp checks it.
inline constexpr OpcodeRange control_opcodes{0x140, 0x15f};
inline constexpr OpcodeRange second_result_opcodes{0x160, 0x17f};  ///< Texture fetches and 32-byte loads.
inline constexpr OpcodeRange wide_result_opcodes{0x1e0, 0x1ff};    ///< Warpgroup MMA and tensor memory.
inline constexpr std::uint8_t first_result_bit = 16;
inline constexpr std::uint8_t second_result_bit = 64;
inline constexpr std::uint8_t max_narrow_result_words = 8;

namespace table {

using enum sass::Operation;

// clang-format off
inline constexpr Row rows[] = {
    {0x001, "4", 70, 121, other, "PMTRIG $if I32:16"},
    {0x002, "1456", 70, 121, move, "MOV 72:4=15 =R16 W"},
    {0x002, "16", 120, 121, move, "MOV 80=1 .64 72:4=15 =R16*2 W*2"},
    {0x002, "2", 120, 121, move, "MOV .64 =R16*2 I24:64*2"},
    {0x003, "4", 70, 121, pack_predicates, "P2R $byte =R16 'PR R24 I32:31"},
    {0x004, "4", 70, 121, unpack_predicates, "R2P 'PR R24 $byte ?32:32=255 #I32:32 : I32:32"},
    {0x005, "4", 70, 121, move, "CS2R 72:8=255 .80{32|} =R16*80{1|2} #Z 'SRZ"},
    {0x005, "4", 70, 121, read_special, "CS2R .80{32|} =R16*80{1|2} X72"},
    {0x006, "4", 70, 121, vote, "VOTE .72:2{ALL|ANY|EQ} =R16? =P81 P87"},
    {0x007, "1456", 70, 121, select, "SEL =R16 R24 B P87"},
    {0x007, "2", 120, 121, select, "SEL .64 =R16*2 R24*2 S32:33 P87"},
    {0x007, "3", 120, 121, select, "SEL .64 =R16*2 R24*2 R32*2 P87"},
    {0x007, "7", 120, 121, select, "SEL .64 =R16*2 R24*2 W*2 P87"},
    {0x008, "1456", 70, 121, select, "FSEL 80=0 $fsel"},
    {0x008, "1456", 70, 121, other, "FSEL $fsel"},
    {0x009, "1456", 70, 121, other, "FMNMX float $ftz ?sm80 .81{|NAN} ?sm86 .82{|XORSIGN} =R16 $a B-| P87"},
    {0x00a, "1456", 70, 121, other, "FSET float .BF $float_test $ftz $combine =R16 $a B-| P87"},
    {0x00b, "1456", 70, 121, other, "FSETP $fsetp"},
    {0x00c, "1456", 70, 121, compare, "ISETP $isetp ?sm80 $low_test : ?72 P68? : $low_test"},
    {0x00c, "146", 120, 121, compare, "ISETP $isetp_64"},
    {0x00f, "146", 90, 103, min_max3, "VIMNMX3 ?72 signed .72{U32|} =R16 R24 B C P87"},
    {0x00f, "146", 90, 103, other, "VIMNMX3 ?72 signed $packed_type =R16 R24 B C P87"},
    {0x010, "1456", 70, 121, add3, "IADD3 $iadd3"},
    {0x011, "12456", 70, 121, shift_add, "LEA $lea"},
    {0x012, "1456", 70, 121, logic, "LOP3 $lop3"},
    {0x013, "1456", 70, 121, absolute, "IABS signed =R16 W"},
    {0x014, "1234567", 70, 110, other, "VABSDIFF signed $sign =R16 =P81? R24 B C"},
    {0x015, "1234567", 70, 110, other, "VABSDIFF4 .73{U8|} .75{|ACC} =R16 =P81? R24 B C"},
    {0x016, "1234567", 70, 121, permute, "PRMT =R16 R24 B C"},
    {0x016, "1234567", 70, 121, other, "PRMT .72:3{|F4E|B4E|RC8|ECL|ECR|RC16} =R16 R24 B C"},
    {0x017, "1456", 75, 110, min_max, "IMNMX signed ?sm100 ( 81:6=63 77:4=15 ) $sign =R16 R24 B P87"},
    {0x017, "146", 120, 121, min_max, "IMNMX $imnmx_120 'PT 'PT =R16*w R24*w B*w P87 '!PT"},
    {0x019, "1234567", 70, 121, funnel_shift, "SHF $shf"},
    {0x01a, "1456", 70, 121, extend, "SGXT $sgxt"},
    {0x01b, "1456", 70, 121, bit_mask, "BMSK .75{|W} =R16 R24 B"},
    {0x01c, "4", 70, 121, predicate_logic, "PLOP3 ?!sm75 67=0 $plop3"},
    {0x020, "1456", 70, 121, other, "FMUL $fmul"},
    {0x021, "1237", 70, 121, other, "FADD float $ftz $round $saturate =R16 $a W-|"},
    {0x023, "1234567", 70, 121, other, "FFMA $ffma"},
    {0x024, "1234567", 70, 121, multiply_add, "IMAD alias $imad"},
    {0x025, "134567", 70, 121, multiply_add, "IMAD $imad_wide"},
    {0x026, "156", 70, 121, other, "IDP .76:2{4A|2A.LO|?|2A.HI} ?76 .73{U16|S16} : .73{U8|S8} .74{U8|S8} =R16 R24 B C"},
    {0x027, "134567", 75, 121, multiply_add, "IMAD $imad_high"},
    {0x028, "1456", 70, 121, other, "DMUL double $round =R16*2 R24-72|73*2 B-|*2"},
    {0x029, "1237", 70, 121, other, "DADD double $round =R16*2 R24-72|73*2 C-|*2"},
    {0x02a, "1237", 70, 121, other, "DSETP double .76:4{MIN|LT|EQ|LE|GT|NE|GE|NUM|NAN|LTU|EQU|LEU|GTU|NEU|GEU|MAX} "
                                    "$combine =P81 =P84 R24-72|73*2 W-|*2 P87"},
    {0x02b, "1234567", 70, 121, other, "DFMA double $round =R16*2 R24-72|73*2 B-|*2 C-|*2"},
    {0x02d, "4", 90, 121, other, "PREEXIT"},
    {0x02e, "4", 90, 121, other, "ACQBULK"},
    {0x02f, "4", 90, 121, other, "ELECT =P81 =U16 P87"},
    {0x030, "1237", 70, 121, other, "HADD2 half ?78 ( ?sm86 73=0 .F32 ) : ?sm90 $half_type $ftz $saturate =R16 $half_a $half_w"},
    {0x031, "2", 100, 121, half_fma, "HFMA2 =R16 $half_constant"},
    {0x031, "1234567", 70, 121, other, "HFMA2 half ?sm80 $half_type : .78{|F32} ?sm90 .76,80{|FMZ|FTZ|OOB} : $flush $saturate ?sm80 ?79 ( 77=0 .RELU ) =R16 $half_a "
                                       "?f237 ( $half_64 $half_w ) : ( $half_w $half_64 ) ?sm80 ?79 P87?"},
    {0x031, "1", 86, 121, other, "HFMA2 $half_type =R16 $half_a 86=1 R32 +.H0_NH1 $half_64"},
    {0x032, "1456", 70, 121, other, "HMUL2 half ?sm90 $half_type : .78{|F32} $flush $saturate =R16 $half_a $half_w"},
    {0x033, "1237", 70, 121, other, "HSET2 $half_test .71{|BF} $float_test $ftz .69:2{AND|OR|XOR} =R16 $half_a $half_w P87"},
    {0x034, "1237", 70, 121, other, "HSETP2 $half_test $float_test .71{|H_AND} $ftz .69:2{AND|OR|XOR} =P81 =P84 "
                                    "$half_a $half_w P87"},
    {0x035, "2", 80, 90, half_fma, "HFMA2 .MMA =R16 $half_constant"},
    {0x035, "1234567", 80, 90, other, "HFMA2 half .MMA ?sm90 $half_type $flush $saturate =R16 $a "
                                      "?f237 ( R64-84|83 W-| ) : ( W-| R64-84|83 )"},
    {0x035, "146", 120, 121, add, "IADD signed .73{|64} .74{|X} =R16*w =P81? R24-72*w B-*w $carry"},
    {0x036, "1", 70, 75, other, "HMMA .884 75=0 .76,78{F16.F16|F32.F16|?|F32.F32} ?76 .79:2{STEP0|STEP1|STEP2|STEP3} : .79{STEP0|STEP1} =R16*2 "
                                "R24*2 +73{.ROW|.COL} R32*2 +74{.ROW|.COL} R64*2"},
    {0x036, "1456", 90, 103, add, "VIADD =R16 R24 B-"},
    {0x036, "1456", 90, 103, other, "VIADD .73{|16x2} =R16 R24 B-"},
    {0x036, "146", 120, 121, add, "VIADD ?f1 .32 =R16 R24 B-"},
    {0x036, "146", 120, 121, other, "VIADD .73:3{?|16x2|S32|S16x2|U8x4|S8x4} =R16 R24 B-"},
    {0x037, "1", 75, 121, other, "IMMA ?sm100 86=1 ?sm80 .75,85:2{8816|?|?|?|16816|16832} : ( 75,86=0 .8816 ) .76{U8|S8} .78{U8|S8} .82{|SAT} 74=1 "
                                 "=R16*86{2|4} R24*75,86{1|?|2|4} +.ROW R32*75{1|2} +.COL R64*86{2|4} $mma_guard"},
    {0x038, "1", 75, 121, other, "I2I .76:2{U8|S8|U16|S16} .S32 .SAT =R16 R32"},
    {0x039, "1", 75, 121, other, "I2IP .76{U8|S8} .S32 ?sm90 .74{|SAT} : .SAT =R16 R24 R32 R64"},
    {0x03a, "1", 75, 121, other, "MOVM 78=0 .16 .MT88 =R16 R24"},
    {0x03b, "4", 75, 121, load_matrix, "LDSM .16 .78{M88|MT88} .72:2{|2|4} =R16*72:2{1|2|4} size=16 "
                                       "read[shared R24? $sum_or_lone ]"},
    {0x03b, "4", 100, 121, load_matrix, "LDSM .75:3{?|?|?|?|?|U4x16P64TO8|U6x16P32TO8|8} 78:3=4 .MT1616 .72{|2} "
                                        "=R16*72{2|4} size=16 read[shared R24? $sum_or_lone ]"},
    {0x03b, "4", 100, 121, load_matrix, "LDSM .75:3{?|?|?|?|?|U4x16P64TO8|U6x16P32TO8} 78:3=2 .M816 .72:2{|2|4} "
                                        "=R16*72:2{1|2|4} size=16 read[shared R24? $sum_or_lone ]"},
    {0x03c, "1", 75, 121, other, "HMMA ?sm80 ( .75,78{1688|16816|1684} .76{F16|F32} .82:2{|BF16|TF32} ) "
                                 ": ( 75,78,83=0 .1688 .76{F16|F32} ) =R16*76{2|4} R24-72*75,78,83{2|4|?|?|4|?|2} "
                                 "R32-63*75,78,83{1|2|?|?|2|?|1} R64*76{2|4} $mma_guard"},
    {0x03e, "1456", 80, 88, other, "F2FP $f2fp .76{|BF16} .PACK_AB .79:3{|?|?|RZ} =R16 R24 W 64:8=255"},
    {0x03e, "15", 80, 88, other, "F2FP 78=1 .MERGE_C =R16 24:8=255 W R64"},
    {0x03e, "1456", 89, 121, other, "F2FP $f2fp .76{F16|BF16} .F32 .PACK_AB .79:3{|?|?|RZ} =R16 R24 W 64:8=255"},
    {0x03e, "16", 89, 121, other, "F2FP $pack_fp8"},
    {0x03e, "16", 89, 121, other, "F2FP $f2fp 73=1 87=1 90=1 77=1 .76{E5M2|E4M3} .F16 .UNPACK_B_MERGE_C =R16 24:8=255 W R64"},
    {0x03e, "16", 89, 121, other, "F2FP 74=1 89=1 .F16 .73{E5M2|E4M3} .UNPACK_B =R16 24:8=255 W +88{|.H1} 64:8=255"},
    {0x03e, "16", 90, 121, other, "F2FP 76=1 78=1 86=1 89=1 .TF32 .F32 .PACK_B =R16 24:8=255 W 64:8=255"},
    {0x03e, "16", 100, 121, other, "F2FP 78=1 90=1 77=1 .SATFINITE .75{|RELU} .76,85:2{?|?|?|E2M1|?|?|E2M3|E3M2} .F32 "
                                   ".PACK_AB_MERGE_C =R16 R24 W R64"},
    {0x03e, "16", 100, 121, other, "F2FP 78=1 90=1 86:2=3 .77{|SATFINITE} .E8 .F32 .PACK_AB_MERGE_C .79:2{?|?|RP|RZ} "
                                   "=R16 R24 W R64"},
    {0x03e, "16", 100, 121, other, "F2FP 82=1 89=1 .75{|RELU} .F16 .73:2{?|E2M1|E2M3|E3M2} .UNPACK_B =R16 24:8=255 W "
                                   "?73:2=1 +88{|.B2} : +88{|.H1} 64:8=255"},
    {0x03e, "16", 100, 121, other, "F2FP 73:2=3 76=1 83=1 89=1 .BF16 .E8 .UNPACK_B =R16 24:8=255 W +88{|.H1} 64:8=255"},
    {0x03f, "1", 80, 121, other, "DMMA ?sm100 76:2=0 ?sm90 .76:2{8x8x4|16x8x4|16x8x8|16x8x16} : ( 76:2=0 .884 ) $round "
                                 "=R16*76:2{4|8|8|8} R24-72|73*76:2{2|4|8|16} R32-63|62*76:2{2|2|4|8} "
                                 "R64-75|74*76:2{4|8|8|8} $mma_guard"},
    {0x040, "1456", 80, 121, other, "HMNMX2 half $half_type $ftz .81{|NAN} ?sm86 .82{|XORSIGN} =R16 $half_a $half_w P87"},
    {0x043, "1", 86, 121, other, "F2IP .76{U8|S8} .F32 .78:2{|?|?|TRUNC} .74{|NTZ} .75{|RELU} =R16 R24 R32 R64"},
    {0x044, "4", 90, 121, store_matrix, "STSM .16 .78{M88|MT88} .72:2{|2|4} size=16 "
                                        "write[shared R24? ?91 ( U64 $offset ) : $lone_offset ] R32*72:2{1|2|4}"},
    {0x044, "4", 100, 121, store_matrix, "STSM 75=1 .8 79=1 .MT168 .72:2{|2|4} size=16 "
                                         "write[shared R24? ?91 ( U64 $offset ) : $lone_offset ] R32*72:2{1|2|4}"},
    {0x045, "1456", 86, 121, other, "I2FP $i2fp"},
    {0x046, "124567", 90, 103, add_min_max, "VIADDMNMX .72{U32|} =R16 R24 B- C P87"},
    {0x046, "124567", 90, 103, other, "VIADDMNMX $packed_type =R16 R24 B- C P87"},
    {0x048, "1456", 90, 103, min_max, "VIMNMX signed .72{U32|} 81:6=63 =R16 ?sm100 ( 'PT 'PT ) R24 B P87"},
    {0x048, "1456", 90, 103, other, "VIMNMX signed $packed_type =R16 ?sm100 ( =P81 =P84 ) : 81:6=63 R24 B P87"},
    {0x048, "146", 120, 121, min_max, "VIMNMX $vimnmx_120"},
    {0x048, "146", 120, 121, other, "VIMNMX signed .72:3{U32|S32|U16x2|S16x2|U8x4|S8x4} .76{|RELU} =R16 R24 B P87 77:10=1008"},
    {0x049, "1", 100, 103, other, "FFMA2 $flush $round =R16*2 $float_pair "
                                  "R32-63|62*88{2|1} +87:2{.F32x2.HI_LO|?|.F32} R64-75|74*85{2|1} +84:2{.F32x2.HI_LO|?|.F32}"},
    {0x04a, "14", 120, 121, min_max, "UVIMNMX uniform $vimnmx_120"},
    {0x04a, "1", 100, 103, other, "FMUL2 $flush $round =R16*2 $float_pair R32-63|62*88{2|1} +87:2{.F32x2.HI_LO|?|.F32}"},
    {0x04b, "1", 100, 103, other, "FADD2 .80{|FTZ} $round =R16*2 $float_pair R32-63|62*85{2|1} +84:2{.F32x2.HI_LO|?|.F32}"},
    {0x04c, "4", 100, 110, other, "UVIRTCOUNT uniform 91=0 .DEALLOC.SMPOOL I32:32"},
    {0x051, "14", 120, 121, other, "UFSEL uniform $fsel"},
    {0x053, "14", 120, 121, other, "UFSETP uniform $fsetp"},
    {0x054, "12", 120, 121, other, "UFADD uniform float $ftz $round $saturate =R16 $a C-|"},
    {0x055, "124", 120, 121, other, "UFFMA uniform $ffma"},
    {0x056, "14", 120, 121, other, "UFMUL uniform $fmul"},
    {0x05a, "1", 120, 121, to_float_up, "UI2F uniform 84:2=2 $i2f_up"},
    {0x05a, "1", 120, 121, other, "UI2F uniform $narrow $i2f"},
    {0x05c, "1", 120, 121, truncate_to_unsigned, "UF2I uniform 75:2=2 $f2i_down"},
    {0x05c, "1", 120, 121, other, "UF2I uniform $narrow $f2i"},
    {0x05e, "1", 120, 121, other, "UI2FP uniform $i2fp"},
    {0x076, "146", 100, 103, other, "FMNMX3 float $ftz .81{|NAN} =R16 $a B-| C-| P87"},
    {0x07a, "1", 89, 121, other, "QMMA 74=1 .75{16816|16832} .77{F16|F32} .78{E4M3|E5M2} .79{E4M3|E5M2} =R16*77{2|4} "
                                 "R24*75{2|4} ?!sm120 +.ROW R32*75{1|2} ?!sm120 +.COL R64*77{2|4} $mma_guard"},
    {0x07a, "1", 120, 121, other, "QMMA 74:2=3 .16832 .77{F16|F32} $narrow_floats =R16*77{2|4} R24*4 R32*2 "
                                  "R64*77{2|4} $mma_guard"},
    {0x07a, "2", 120, 121, other, "QMMA .SF.16832.F32 $narrow_floats .E8 $scaled_mma"},
    {0x07f, "2", 120, 121, other, "OMMA .SF.16864.F32.E2M1.E2M1 .82:2{E8.4X|UE4M3.4X|E8|UE4M3} $scaled_mma"},
    {0x082, "46", 75, 121, move, "UMOV uniform ?f4 91=0 =R16 W"},
    {0x082, "6", 120, 121, move, "UMOV uniform 80=1 .64 =R16*2 W*2"},
    {0x082, "2", 120, 121, move, "UMOV uniform .64 =R16*2 I24:64*2"},
    {0x083, "4", 75, 121, pack_predicates, "UP2UR uniform $byte =R16 'UPR R24 I32:32"},
    {0x085, "14", 120, 121, min_max, "UIMNMX uniform $imnmx_120 'UPT 'UPT =R16*w R24*w B*w P87 '!UPT"},
    {0x086, "4", 75, 121, vote, "VOTEU .72:2{ALL|ANY|EQ} =U16? =Q81 P87"},
    {0x087, "14", 75, 121, select, "USEL uniform =R16 R24 B P87"},
    {0x087, "26", 120, 121, select, "USEL uniform .64 =R16*2 R24*2 ?f2 S32:33 : W*2 P87"},
    {0x08c, "14", 75, 121, compare, "UISETP uniform $isetp $low_test"},
    {0x08c, "14", 120, 121, compare, "UISETP uniform $isetp_64"},
    {0x090, "14", 75, 121, add3, "UIADD3 uniform $iadd3"},
    {0x091, "124", 75, 121, shift_add, "ULEA uniform $lea"},
    {0x092, "14", 75, 121, logic, "ULOP3 uniform $lop3"},
    {0x096, "14", 75, 121, permute, "UPRMT uniform =R16 R24 B C"},
    {0x097, "14", 90, 121, add3, "UIADD3 uniform signed .64 74=0 =R16*2 $carries_out R24-72*2 B-*2 C-*2 $carries"},
    {0x099, "124", 75, 121, funnel_shift, "USHF uniform $shf"},
    {0x09a, "14", 75, 121, extend, "USGXT uniform $sgxt"},
    {0x09b, "14", 75, 121, bit_mask, "UBMSK uniform .75{|W} =R16 R24 B"},
    {0x09c, "4", 75, 121, predicate_logic, "UPLOP3 uniform 91=0 67=0 $plop3"},
    {0x0a4, "124", 75, 121, multiply_add, "UIMAD uniform $imad"},
    {0x0a5, "14", 75, 121, multiply_add, "UIMAD uniform $imad_wide"},
    {0x0a6, "14", 120, 121, multiply_add, "UIMAD uniform $imad_high"},
    {0x0b9, "5", 75, 90, load, "ULDC uniform 91=0 .73:3{U8|S8|U16|S16||64} =R16*w read[constant K54:5 S38:16 ]"},
    {0x0ba, "1", 120, 121, other, "UF2FP uniform 78:2=1 77=1 82=1 84:2=2 90=1 .SATFINITE .75{E5M2|E4M3} .F32 .PACK_AB_MERGE_C "
                                  "=R16 R24 W R64"},
    {0x0bb, "5", 75, 90, load, "ULDC uniform .73:3{U8|S8|U16|S16||64} =R16*w read[constant K54:5 U24 S38:16? ]"},
    {0x0bd, "1", 75, 121, find_leading, "UFLO uniform $flo"},
    {0x0be, "1", 75, 121, reverse_bits, "UBREV uniform =R16 W"},
    {0x0bf, "1", 75, 121, count_bits, "UPOPC uniform =R16 W~63"},
    {0x0ca, "1", 90, 121, move, "R2UR 81:3=7 ?sm100 .87{|BROADCAST} =U16 R24"},
    {0x0ca, "1", 90, 121, other, "R2UR .84{|OR} ?84 =P81 : =P81? =U16 R24"},
    {0x0cb, "4", 120, 121, read_special, "CS2UR uniform 91=0 .80{32|} =R16*80{1|2} X72"},
    {0x0cc, "1", 100, 110, other, "CREDUX .78:2{MAX|?|MIN} .73{|S32} =U16 R24"},
    {0x100, "1456", 70, 121, find_leading, "FLO ?73 signed $flo"},
    {0x101, "1456", 70, 121, reverse_bits, "BREV =R16 W"},
    {0x102, "1456", 70, 121, other, "FCHK float =P81 $a B-|"},
    {0x104, "1456", 70, 121, other, "F2F $ftz ?sm80 .75:3{?|F16|?|?|BF16} : .75:2{?|F16} .84:2{?|?|F32} $round =R16 $float_source"},
    {0x104, "1456", 70, 121, other, "F2F 75:2=2 84:2=1 .F32.F16 =R16 $float_source"},
    {0x104, "1456", 80, 121, other, "F2F 75:2=2 84:3=4 .F32.BF16 =R16 $float_source"},
    {0x105, "156", 70, 121, truncate_to_unsigned, "F2I 75:2=2 $f2i_down"},
    {0x105, "1456", 70, 121, other, "F2I $narrow $f2i"},
    {0x106, "1456", 70, 121, to_float_up, "I2F 84:2=2 ?74 signed $i2f_up"},
    {0x106, "1456", 70, 121, other, "I2F $narrow $i2f"},
    {0x107, "1456", 70, 121, other, "FRND $ftz .75:2,84:2{?|?|?|?|?|F16|?|?|?|?|} $to_whole =R16 $float_source"},
    {0x108, "156", 70, 121, reciprocal, "MUFU 74:4=4 .RCP =R16 W"},
    {0x108, "1456", 70, 121, other, "MUFU ?sm75 .74:4{COS|SIN|EX2|LG2|RCP|RSQ|RCP64H|RSQ64H|SQRT|TANH} "
                                    ": .74:4{COS|SIN|EX2|LG2|RCP|RSQ|RCP64H|RSQ64H|SQRT} "
                                    "?sm75 ?f1 ?74:4=2 $half_function : ?74:4=9 $half_function "
                                    "?75:3=3 double : float =R16 W-|"},
    {0x109, "1456", 70, 121, count_bits, "POPC =R16 W~63"},
    {0x110, "1456", 70, 121, other, "F2F $ftz .75:2,84:2{?|?|?|?|?|?|?|F64.F16|?|?|?|F64.F32|?|F16.F64|F32.F64} $round "
                                    "$converted $float_source"},
    {0x110, "156", 90, 121, other, "F2F 75:3=4 84:2=3 .BF16.F64 $round =R16 $float_source"},
    {0x111, "156", 70, 121, truncate_to_unsigned, "F2I 75:2=3 $f2i_down"},
    {0x111, "1456", 70, 121, other, "F2I $broad $f2i"},
    {0x112, "156", 70, 121, to_float_up, "I2F 84:2=3 $i2f_up"},
    {0x112, "1456", 70, 121, other, "I2F $broad $i2f"},
    {0x113, "1456", 70, 121, other, "FRND 75:2=3 84:2=3 .F64 $to_whole =R16*2 $float_source"},
    {0x118, "4", 70, 121, no_operation, "NOP"},
    {0x119, "4", 70, 121, read_special, "S2R =R16 X72"},
    {0x11a, "4", 70, 121, other, "DEPBAR ?47 ( .LE '44:3{SB0|SB1|SB2|SB3|SB4|SB5} I38:6 ) ?32:6 $scoreboards"},
    {0x11b, "4", 90, 121, no_operation, "ENDCOLLECTIVE $if"},
    {0x11c, "1", 70, 121, other, "B2R 78:2=1 .RESULT =R16 =P81?"},
    {0x11d, "1245", 70, 121, barrier_wait, "BAR 77:2=0 .SYNC .80{|DEFER_BLOCKING} $barrier"},
    {0x11d, "1245", 70, 121, barrier_wait, "BAR 77:2=2 .RED .74:2{POPC|AND|OR} .80{|DEFER_BLOCKING} $barrier P87"},
    {0x11d, "1245", 70, 121, barrier_arrive, "BAR 77:2=1 .ARV $barrier"},
    {0x140, "2", 100, 121, other, "CCTL 91=1 79=1 86:3=7 .E.C.LDCU.IV.DEEP hint[global U24*2 ]"},
    {0x141, "4", 70, 121, reconverge, "BSYNC $convergence $if Y16"},
    {0x142, "4", 70, 121, leave_divergence, "BREAK ?sm100 .72{|RELIABLE} $if Y16"},
    {0x143, "1", 70, 121, call, "CALL .ABS .86{|NOINC} $if R24*2 34:47=0 #A34:47"},
    {0x143, "4", 70, 121, call, "CALL .ABS .86{|NOINC} $if $absolute"},
    {0x144, "1", 70, 121, call, "CALL .REL .86{|NOINC} $if R24*2 $then_target"},
    {0x144, "4", 70, 121, call, "CALL .REL .86{|NOINC} $if $target"},
    {0x145, "4", 70, 121, begin_divergence, "BSSY $convergence $if =Y16 T34:30*4"},
    {0x146, "4", 70, 121, no_operation, "YIELD $if"},
    {0x147, "4", 70, 121, branch, "BRA .32:2{|U|DIV|CONV} ?sm90 ?32:2=1 .84{|ANY} $if $target"},
    {0x147, "4", 80, 121, branch, "BRA 91=1 .32:2{?|?|DIV|CONV} $if ?sm100 U24~82 : U24~30 $target"},
    {0x147, "2", 90, 121, branch, "BRA 91=1 32:2=1 +.U .84{|ANY} $if Q24 $target"},
    {0x148, "1", 70, 89, warp_sync, "WARPSYNC ?sm80 .86{|EXCLUSIVE} $if R32"},
    {0x148, "45", 70, 89, warp_sync, "WARPSYNC $if W"},
    {0x148, "1", 90, 121, warp_sync, "WARPSYNC .85:2{|EXCLUSIVE|COLLECTIVE} $if R24 ?86 $target"},
    {0x148, "4", 90, 121, warp_sync, "WARPSYNC .86{|COLLECTIVE} .ALL $if ?86 $target"},
    {0x149, "4", 70, 121, indirect_branch, "BRX $if R24*2 $distance"},
    {0x14a, "4", 70, 121, branch, "JMP $if $absolute"},
    {0x14d, "4", 70, 121, exit, "EXIT .84:2{|KEEPREFCOUNT|PREEMPTED} .86{|NO_ATEXIT} $if"},
    {0x14e, "1", 70, 89, load_pc, "LEPC here =R16*2"},
    {0x14e, "4", 90, 121, load_pc, "LEPC =R16*2 T24:58"},
    {0x150, "4", 70, 121, return_from_call, "RET .85{REL|ABS} .86{|NODEC} $if R24*2 ?85 $then_absolute : $then_target"},
    {0x152, "1", 100, 121, other, "RPCMOV .32 '31{Rpc.LO|Rpc.HI} R32"},
    {0x153, "1", 100, 121, other, "RPCMOV .32 =R16 '31{Rpc.LO|Rpc.HI}"},
    {0x155, "1", 70, 121, other, "BMOV .32 .84{|CLEAR} =R16 Y24"},
    {0x155, "7", 70, 121, other, "BMOV .32 84=1 .CLEAR =Y16 Y24"},
    {0x156, "14", 70, 121, other, "BMOV .32 =Y24 W"},
    {0x158, "4", 75, 121, indirect_branch, "BRXU 91=1 $if U24*2 $distance"},
    {0x15c, "4", 70, 121, trap, "BPT .84:3{?|?|?|TRAP|INT} I34:3?"},
    {0x15d, "1456", 70, 121, sleep, "NANOSLEEP .86{|RAND} .85{|WARP} ?sm90 .84{|SYNCS} $if W"},
    {0x160, "57", 70, 90, texture, "TEX .60{|SCR} .87:2{|LZ|LB|LL} $sample"},
    {0x160, "7", 100, 121, texture, "TEX .60{|SCR} .59,87{|LZ|?|LL} $sample"},
    {0x161, "1", 70, 121, texture, "TEX .60{|SCR} $bindless .87:2{|LZ|LB|LL} $sample"},
    {0x163, "57", 70, 121, texture, "TLD4 .60{|SCR} .87:2{R|G|B|A} $gather"},
    {0x164, "1", 70, 90, texture, "TLD4 .60{|SCR} .87:2{R|G|B|A} $bindless $gather"},
    {0x166, "57", 70, 121, texture, "TLD .60{|SCR} ?sm100 .87{LZ|LL} : .87:2{?|LZ|?|LL} $fetch"},
    {0x167, "1", 70, 90, texture, "TLD .60{|SCR} $bindless .87:2{?|LZ|?|LL} $fetch"},
    {0x16c, "57", 70, 121, texture, "TXD $gradient"},
    {0x16d, "1", 70, 90, texture, "TXD $bindless $gradient"},
    {0x17e, "4", 100, 121, load, "LDG 91=1 75:2=3 72=1 .E $evict .81:2{EFL2|ENL2|ELL2} .73:2{|LTC64B|LTC128B|LTC256B} .256 "
                                 "$load_order =R64*4 =R16*4 read[global U32*2@desc R24*2 +.64 S40:17*32? ] 57:7=127 N87?"},
    {0x17f, "4", 100, 121, store, "STG 91=1 75:2=3 .E $evict .81:2{EFL2|ENL2|ELL2} .256 $order "
                                  "write[global U64*2@desc R24*2 +.64 S40:19*32? ] R32*4 R16*4 59:5,88:3=255"},
    {0x180, "4", 70, 121, load, "LD $load =R16*w read[generic ?91 $global_32 : $generic ] $if_load"},
    {0x181, "14", 70, 121, load, "LDG $load =P81? =R16*w read[global ?f4 $global_32 : $plain ] $if_load"},
    {0x182, "5", 70, 121, load, "LDC .73:3{U8|S8|U16|S16||64} =R16*w read[constant K54:5 R24? S38:16? ]"},
    {0x183, "4", 70, 121, load, "LDL $evict $size =R16*w read[local R24? $sum_or_lone ]"},
    {0x184, "4", 70, 121, load, "LDS ?!sm80 +76{|.U} $size =R16*w read[shared $scaled $sum_or_lone ]"},
    {0x185, "1", 70, 121, store, "ST $store write[generic $generic ] R64*w"},
    {0x185, "4", 75, 121, store, "ST $store write[generic $global_64 ] R32*w"},
    {0x186, "14", 70, 121, store, "STG $store write[global ?f4 $global_64 : $plain ] R32*w"},
    {0x187, "14", 70, 121, store, "STL $evict $size write[local R24? $stored_sum_or_lone ] R32*w"},
    {0x188, "14", 70, 121, store, "STS $size write[shared $scaled $stored_sum_or_lone ] R32*w"},
    {0x189, "1247", 70, 121, shuffle, "SHFL .58:2{IDX|UP|DOWN|BFLY} =P81 =R16 R24 ?f12 R32 : I53:5 ?f14 R64 : I40:13"},
    {0x18a, "14", 70, 121, atomic, "ATOM $atomic atomic[generic ?f4 $atomic_address : ( $plain _64:8 ) ] R32*w"},
    {0x18b, "1", 70, 121, atomic, "ATOM .72{|E} .87:2{CAS|CAST|?|CAST.SPIN} $swap atomic[generic $plain ] R32*w R64*w"},
    {0x18c, "14", 70, 121, atomic, "ATOMS $update $swap_type =R16*w atomic[shared $scaled $stored_sum_or_lone ] ?f1 _64:8 R32*w"},
    {0x18c, "7", 80, 89, mbarrier_update, "ATOMS 87:5=25 73:2=2 .ARRIVE .64 =R16*2 atomic[shared $scaled U64 $offset ]"},
    {0x18c, "7", 80, 121, atomic, "ATOMS 91=1 ?sm90 87:4=11 : 87:4=10 .POPC.INC.32 =R16 atomic[shared $scaled U64 $offset ]"},
    {0x18d, "1", 70, 121, atomic, "ATOMS .87:2{CAS|CAST|?|CAST.SPIN} $swap_type =R16*w "
                                  "atomic[shared $scaled $lone_offset ] R32*w R64*w"},
    {0x18d, "2", 100, 121, atomic, "ATOMS .87:2{?|CAST|?|CAST.SPIN} $swap_type =P81 atomic[shared $scaled $lone_offset ] R32*w R64*w"},
    {0x18e, "4", 70, 89, atomic, "RED .72{|E} $reduce $evict $atomic_type $atomic_order atomic[global $reduce_address ] R32*w"},
    {0x18e, "4", 90, 121, atomic, "REDG .72{|E} $reduce $evict .73:2{|S32|64|S64} $atomic_order "
                                  "atomic[global $reduce_address ] R32*w"},
    {0x18f, "4", 70, 121, other, "CCTL 87:4=4 24:8=255 .IVALL"},
    {0x18f, "4", 70, 121, other, "CCTL .72{|E} .87:2{PF1|PF2|WB|IV} hint[generic $generic ]"},
    {0x18f, "4", 80, 121, other, "CCTL 72=1 90=1 .E .87:2{?|PML2|DML2|RML2} hint[generic $generic ]"},
    {0x192, "4", 70, 121, other, "MEMBAR .79:2{SC|ALL|} .76:3{CTA|SM|GPU|SYS|?|VC}"},
    {0x199, "57", 70, 121, texture, "SULD $surface =P81? =R16*w hint[generic R24 ] $surface_handle"},
    {0x19a, "4", 70, 90, texture, "SULD $surface =P81? =R16*w hint[generic R24 ] $surface_handle"},
    {0x19d, "57", 70, 121, texture, "SUST $surface hint[generic R24 ] R32*w $surface_handle"},
    {0x19e, "4", 70, 90, texture, "SUST $surface hint[generic R24 ] R32*w $surface_handle"},
    {0x1a1, "1", 70, 121, other, "MATCH .79{ALL|ANY} .73{|U64} ?79 81:3=7 : =P81 =R16 R24*w"},
    {0x1a2, "4", 90, 121, atomic, "ATOM $float_atomic =P81 =R16*w atomic[generic $float_address ] R32*w"},
    {0x1a3, "14", 90, 121, atomic, "ATOMG $float_atomic =P81 =R16*w atomic[global ?f4 $float_address : $plain ] R32*w"},
    {0x1a4, "4", 90, 121, load, "LDGMC .E .87:3{ADD|MIN|MAX|?|?|AND|OR|XOR} .73:2{32|S32|64|S64} $multicast"},
    {0x1a5, "4", 90, 121, load, "LDGMC .E ?sm100 .88:2{ADD|MIN|MAX|HPADD} : .88:2{ADD|MIN|MAX|F32ADD} "
                                ".73:4{F16x2|F16x4|F16x8|BF16x2|BF16x4|BF16x8|?|?|?|?|?|?|F32|F32x2|F32x4|F64} .RN $multicast"},
    {0x1a5, "4", 100, 103, load, "LDGMC 87:3=7 .E .HPADD .73:3{?|E5M2x4|E5M2x8|E5M2x16|E4M3x4|E4M3x8|E4M3x16} .RN $multicast"},
    {0x1a6, "4", 90, 121, atomic, "REDG $float_atomic atomic[global $reduce_address ] R32*w"},
    {0x1a7, "2", 90, 121, mbarrier_wait, "SYNCS .PHASECHK.TRANS64 ?sm100 76=1 : 70=1 .72{|TRYWAIT} =P81 $mbarrier R32"},
    {0x1a7, "4", 90, 121, mbarrier_update, "SYNCS .ARRIVE.TRANS64 .73:2{|TMASK|RED} .75{|OPTOUT} "
                                           ".84:3{|A1T0|A0T1|A0TR|A0TX|ART0} =R16*2 $mbarrier R32"},
    {0x1a8, "14", 70, 121, atomic, "ATOMG $atomic atomic[global ?f4 $atomic_address : ( $plain _64:8 ) ] R32*w"},
    {0x1a9, "1", 70, 121, atomic, "ATOMG .72{|E} .CAS $swap atomic[global $plain ] R32*w R64*w"},
    {0x1aa, "1", 70, 121, query_space, "QSPC .72{|E} ?sm90 .73:2{G|L|S|D} : .73:2{G|L|S} =P81 =R16 hint[generic $plain ]"},
    {0x1aa, "4", 75, 121, query_space, "QSPC 90:2=3 72=1 .E .73:2{G|L|S} =P81 =R16 hint[generic R24*2? ?!24:8=255 +.64 U32*2 $offset ]"},
    {0x1ab, "2", 90, 121, other, "CGAERRBAR"},
    {0x1ab, "4", 70, 121, other, "ERRBAR"},
    {0x1ac, "3", 100, 121, load, "LDCU uniform $size =R16*w read[constant K54:5 U24? S37:17? ]"},
    {0x1ae, "6", 80, 121, async_copy, "LDGSTS $copy write[shared R16? U64 S44:20? ] "
                                      "read[global ?76 $next_descriptor ?!sm100 70=1 R24*2 +.64 S32:12? ] P87?"},
    {0x1ae, "7", 80, 121, async_copy, "LDGSTS $copy write[shared R16? S44:20? ] read[global ?!sm100 70=1 "
                                      "?76 ( $descriptor_64 R24*2 +.64 ) : ( R24*2 +.64 U64*2? ) S32:12? ] P87?"},
    {0x1af, "4", 80, 121, other, "LDGDEPBAR"},
    {0x1b0, "4", 80, 121, mbarrier_update, "ARRIVES .LDGSTSBAR 73:3=5 .64 "
                                           "?sm100 .76:2{|ARVCNT|TRANSCNT} : ?sm90 .70:2{|ARVCNT|TRANSCNT} $mbarrier"},
    {0x1b1, "4", 90, 121, mbarrier_update, "SYNCS .CCTL.IV $mbarrier"},
    {0x1b1, "4", 90, 121, other, "SYNCS .CCTL.IVALL"},
    {0x1b2, "2", 90, 121, mbarrier_update, "SYNCS uniform 72:2=1 .EXCH .64 =R16*2 atomic[shared U24 $offset ] R32*2"},
    {0x1b4, "12", 90, 121, tensor_copy, "UTMALDG uniform $dimensions ?f1 ( .82{|IM2COL} .75{|MULTICAST} ) size=0 "
                                        "write[shared U32 ] $tensor $signal #U32+2*79:3{1|2|3|4|5} ?f1 U64 $policy"},
    {0x1b4, "12", 100, 121, tensor_copy, "UTMALDG uniform $dimensions ?f1 .82:3{|IM2COL|W128|W|GATHER4} : .84{|GATHER4} "
                                         "?f1 .75{|MULTICAST} ?!sm120 .85{|2CTA} size=0 write[shared U32 ] $tensor $signal "
                                         "?84 #U32+2*5 : #U32+2*79:3{1|2|3|4|5} ?f1 U64 $policy"},
    {0x1b5, "1", 90, 121, tensor_copy, "UTMASTG uniform $dimensions .82{|IM2COL} $tensor_store"},
    {0x1b5, "1", 100, 121, tensor_copy, "UTMASTG uniform $dimensions 83=1 .SCATTER4 size=0 read[shared U32 ] $tensor "
                                        "#U32+1*5 $policy"},
    {0x1b6, "1", 90, 121, tensor_copy, "UTMAREDG uniform $dimensions .82{|IM2COL} $reduce $tensor_store"},
    {0x1b7, "4", 90, 121, other, "UTMACMDFLUSH uniform 91=0"},
    {0x1b8, "2", 90, 121, other, "UTMAPF uniform .L2 $dimensions hint[shared U32 ] hint[global U24*2 ] $policy"},
    {0x1b8, "2", 100, 121, other, "UTMAPF uniform .L2 $dimensions 84=1 .GATHER4 hint[shared U32 ] hint[global U24*2 ] $policy"},
    {0x1b9, "4", 90, 121, other, "UTMACCTL uniform .82{IV|PF} hint[global U24*2 ]"},
    {0x1ba, "1", 90, 121, bulk_copy, "UBLKCP uniform .73:2{?|S.G|G.S|S.S} .75{|MULTICAST} size=0 "
                                     "?73 write[shared : write[global U32*73{2|1} ] "
                                     "?74 read[shared : read[global U24*74{2|1} ] ?73 $signal U64 $policy"},
    {0x1bb, "1", 90, 121, bulk_copy, "UBLKRED uniform .73:2{?|?|G.S|S.S} $reduce "
                                     ".81:4{|S32|U64|S64|F16.RN|F32.RN|F32.FTZ.RN|F64.RN|BF16.RN} size=0 "
                                     "?73 atomic[shared : atomic[global U32*73{2|1} ] read[shared U24 ] ?73 $signal U64 $policy"},
    {0x1bc, "1", 90, 121, other, "UBLKPF uniform .L2 hint[global U24*2 ] U64 $policy"},
    {0x1bd, "6", 90, 121, store, "STAS 90:2=3 .73:3{?|?|?|?||64|128} write[shared $remote"},
    {0x1be, "6", 90, 121, atomic, "REDAS 91=1 72=1 $reduce .73:2{|S32|64} atomic[shared $remote"},
    {0x1c2, "1", 75, 89, move, "R2UR 81:3=7 =U16 R24"},
    {0x1c2, "1", 75, 89, other, "R2UR .84{|OR} ?84 =P81 : =P81? =U16 R24"},
    {0x1c3, "4", 75, 121, read_special, "S2UR uniform 91=0 =R16 X72"},
    {0x1c4, "1", 80, 121, other, "REDUX .78:3{|OR|XOR|SUM|MIN|MAX} .73{|S32} =U16 R24"},
    {0x1c5, "4", 90, 90, other, "WARPGROUP .79{ARRIVE|WAIT}"},
    {0x1c5, "4", 90, 90, other, "WARPGROUP 80=1 47=1 .DEPBAR.LE 'gsb0 I72:3"},
    {0x1c6, "1", 90, 121, other, "FENCE .VIEW.ASYNC ?sm100 ?!sm120 .72:2{S|G|T} : .72{S|G} : .72{S|G}"},
    {0x1c7, "4", 90, 121, other, "UCGABAR_ARV uniform"},
    {0x1c7, "6", 90, 121, cluster_wait, "UCGABAR_WAIT uniform"},
    {0x1c8, "4", 90, 121, other, "USETMAXREG uniform .72:3{?|?|?|?|?|DEALLOC|TRY_ALLOC} .CTAPOOL ?73 =P81 : 81:3=7 I32:10"},
    {0x1c9, "4", 90, 121, other, "USETSHMSZ uniform ?72 .FLUSH : I32:20"},
    {0x1ca, "1", 100, 121, other, "UGETNEXTWORKID uniform .72{SELFCAST|BROADCAST} hint[shared U24 ] hint[shared U24+1 ]"},
    {0x1cb, "1", 100, 121, other, "UMEMSETS uniform .64 size=0 write[shared U24 ] 32:8=255 'URZ U64"},
    {0x1e3, "2", 100, 110, other, "UTCATOMSWS uniform .85{|2CTA} .FIND_AND_SET .75{|ALIGN} =P81 =R16 R32"},
    {0x1e3, "4", 100, 110, other, "UTCATOMSWS uniform .87{AND|OR} =R16 R32"},
    {0x1e6, "4", 100, 110, other, "UTCSHIFT uniform .85{|2CTA} 80=1 .DOWN tmem[ U24 I40:24? ]"},
    {0x1e7, "4", 100, 110, other, "UTCCP uniform .T.S .85{|2CTA} .83:2,88{|?|4dp256bit|128dp128bit|2x64dp128bit_lw02_lw13|"
                                  "2x64dp128bit_lw01_lw23|4x32dp128bit} .80:2{|U4x16P64|U6x16P32} tmem[ U24 I40:24? ] U32*2@gdesc"},
    {0x1e9, "1", 100, 110, other, "UTCBAR uniform .85{|2CTA} .75{|MULTICAST} hint[shared U24 ] U32 ?75 U64? : 64:8=255"},
    {0x1ea, "24", 100, 110, other, "UTC +72:2{HMMA|IMMA|?|QMMA} uniform ?85 ( 83=0 .2CTA ) : .83{|WS} $tensor_mma U48? P87 "
                                   "?72:2=0 I75:4?"},
    {0x1ea, "24", 100, 110, other, "UTCOMMA uniform 63=1 83=0 .85{|2CTA} .62{4X|} $tensor_mma U48@tmem P87"},
    {0x1ea, "67", 100, 110, other, "UTCQMMA uniform 72:2=3 83=0 .85{|2CTA} $tensor_mma U48@tmem P87"},
    {0x1ed, "4", 100, 110, other, "STTM $tensor_shape .80{|EXPAND16BIT} tmem[ U64 I40:24? ] R32 uniform"},
    {0x1ee, "4", 100, 110, other, "LDTM $tensor_shape .80{|PACK16BIT} ?87 =R16*83:3{1|2|4|8|16|32|64|128} "
                                  ": ?81:2=0 =R16*83:3{2|4|8|16|32|64|128} : ?81:2=1 =R16*83:3{4|8|16|32|64|128} "
                                  ": =R16*83:3{1|2|4|8|16|32|64|128} uniform tmem[ U32 I40:24? ]"},
    {0x1f0, "4", 90, 90, other, "HGMMA $group_shape +58{x16|x8} .75{F16|F32} .76:2{|BF16|TF32} $group_result "
                                "U24*4@gdesc +72{|.negA} +63{|.negB} +61{|.tnspA} +62{|.tnspB} R64 $group_end"},
    {0x1f0, "6", 90, 90, other, "HGMMA $group_shape +58{x16|x8} .75{F16|F32} .76:2{|BF16|TF32} $group_result "
                                "R24-72*4 U32*4@gdesc +63{|.negB} +62{|.tnspB} R64 $group_end"},
    {0x1f1, "4", 90, 90, other, "IGMMA .53:6{?|?|?|?|?|?|?|?|?|?|?|?|?|?|?|64x64x32} .76{U8|S8} .82{U8|S8} .75{|SAT} "
                                "=R16*32 U24*4@gdesc R64 $group_end"},
    {0x1f1, "4", 90, 90, other, "IGMMA 53:6=27 .64x128x32 .76{U8|S8} .82{U8|S8} .75{|SAT} =R16*64 U24*4@gdesc R64 $group_end"},
    {0x1f1, "4", 90, 90, other, "IGMMA 53:6=51 .64x256x32 .76{U8|S8} .82{U8|S8} .75{|SAT} =R16*128 U24*4@gdesc R64 $group_end"},
    {0x1f3, "4", 90, 90, other, "QGMMA $group_shape +x32 .75{F16|F32} .76{E4M3|E5M2} .77{E4M3|E5M2} $group_result "
                                "U24*4@gdesc +72{|.negA} +63{|.negB} R64 $group_end"},
    {0x1f3, "6", 90, 90, other, "QGMMA $group_shape +x32 .75{F16|F32} .76{E4M3|E5M2} .77{E4M3|E5M2} $group_result "
                                "R24-72*4 U32*4@gdesc +63{|.negB} R64 $group_end"},
};
// clang-format on

}  // namespace table

using table::rows;

}  // namespace gpucore::sass_format
