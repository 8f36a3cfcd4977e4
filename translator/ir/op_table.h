#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "translator/ir/ir.h"

namespace kernlift::ir {

enum class Purity : uint8_t {
  kPure,       ///< Depends on its operands alone: it may be moved, shared or dropped.
  kRemovable,  ///< Depends on where it stands, but may be dropped when its result is unused.
  kEffect,
};

/// What an instruction's immediate stands for.
enum class Immediate : uint8_t {
  kNone,
  kBits,
  kWrapping,
  kNumber,
  kScalar,
  kMemory,
  kFunction,
  kSite,
  kSymbol,
  kMath,
  kPrimitive,
};

struct OpInfo {
  static constexpr int kVariable = -1;

  Op op;
  std::string_view name;
  Purity purity;
  Form first_form;
  Form last_form;
  Immediate immediate;
  int operands;
  int results;

  bool IsAllowedIn(Form form) const { return first_form <= form && form <= last_form; }
};

/// In the order of `Op`.
std::span<const OpInfo> AllOps();
const OpInfo& InfoOf(Op op);
inline bool IsPure(Op op) { return InfoOf(op).purity == Purity::kPure; }
/// Whether the instruction does more than give values. A load does not.
inline bool HasEffect(Op op) { return InfoOf(op).purity == Purity::kEffect; }
/// A load, store or atomic. Its first operand is the index.
/// Whether a device takes it from a library of approximations.
constexpr bool IsTranscendental(MathFunction function) { return function > MathFunction::kRsqrt; }
constexpr bool IsAccess(Op op) { return op == Op::kLoad || op == Op::kStore || op == Op::kAtomic; }
/// A load that only the writers of tiles make.
constexpr bool IsWideLoad(Op op) { return op >= Op::kLoadPiece && op <= Op::kLoadTransposedFragments; }
/// As the table says, but that a call names a symbol in `Form::kObjects`.
Immediate ImmediateOf(Op op, Form form);
constexpr bool IsComparison(Op op) { return op >= Op::kEq && op <= Op::kBelow; }
/// A pure operation that takes many cycles.
constexpr bool IsSlow(Op op) { return op == Op::kDiv || op == Op::kRem || op == Op::kMath; }

struct MathInfo {
  std::string_view name;  ///< OpenCL's.
  int operands;
  bool on_integers = false;
};

/// In the order of `MathFunction`.
std::span<const MathInfo> AllMathFunctions();
const MathInfo& InfoOf(MathFunction function);

// The spellings of the text form, each in its enumeration's order.
inline constexpr std::array<std::string_view, 4> kFormNames{"objects", "slots", "scalar", "scheduled"};
inline constexpr std::array<std::string_view, 6> kKindNames{"bool", "i32", "i64", "f32", "f64", "ref"};
inline constexpr std::array<std::string_view, 3> kSpaceNames{"global", "local", "private"};
inline constexpr std::array<std::string_view, 8> kAtomicNames{"add", "xchg", "cmpxchg", "min",
                                                              "max", "and",  "or",      "xor"};
inline constexpr std::array<std::string_view, 6> kExitNames{"unfinished", "jump",  "branch",
                                                            "return",     "throw", "unreachable"};

}  // namespace kernlift::ir
