#pragma once

#include <cstdint>

namespace kernlift::ir {

/// Every operation, with Java's semantics and no undefined cases but where one is named. `#` is the
/// instruction's immediate. Operations on values work lane by lane on vectors.
enum class Op : uint8_t {
  // Values without operands. All are fixed for a work item and may be used in any function.
  kConstant,  ///< # is the bits, as in `LaunchFacts::scalars`; a bool is 0 or 1, a ref is null or a slot.
  kScalar,    ///< Scalar argument #, widened to i32 if it is narrower.
  kPassId,
  kGlobalId,  ///< Of the user's range in dimension #, which is 0 to 2; likewise the next five.
  kGlobalSize,
  kLocalId,
  kLocalSize,
  kGroupId,
  kGroupCount,
  kCapacity,  ///< The elements in each slot of memory #.

  // Values that only scheduling makes.
  kWord,          ///< `LaunchPlan::words[#]`.
  kBufferLength,  ///< The length of global memory #. Scheduling replaces it by a word.
  kDeviceId,      ///< OpenCL's own global id in dimension #; likewise the next two.
  kDeviceLocalId,
  kDeviceGroupId,

  // Arithmetic on two operands of the result's type. Integers wrap.
  kAdd,
  kSub,
  kMul,
  kDiv,  ///< An integer divisor of zero gives any value and does not trap: a check comes first.
  kRem,  ///< Likewise.
  kMin,  ///< As `Math.min`, NaN and -0.0 included.
  kMax,
  kAnd,  ///< On integers or bools; likewise the next two.
  kOr,
  kXor,
  kShl,  ///< The count is an i32, masked as in Java; likewise the next two.
  kShr,
  kUshr,
  kNeg,
  kAbs,
  kNot,   ///< Of a bool.
  kMath,  ///< `MathFunction` #. Operands and result have one type.

  // Comparisons give a bool. Only kNe holds for a NaN.
  kEq,
  kNe,
  kLt,
  kLe,
  kBelow,   ///< Unsigned less-than.
  kSelect,  ///< condition, if true, if false.

  kConvert,  ///< Java's cast between i32, i64, f32 and f64; or a bool to the i32 0 or 1.
  kNarrow,   ///< An i32 cut to `Primitive` # and widened again.
  kBitcast,  ///< Between a float and the integer of its size.
  /// The f32 of the IEEE binary16 in the low 16 bits of an i32. It is exact, and a NaN keeps its payload.
  kFromHalf,
  kToHalf,  ///< The binary16 that is nearest to an f32, as a short that is widened to an i32.

  kSplat,    ///< A vector of one scalar.
  kPack,     ///< A vector of its operands.
  kExtract,  ///< Lane #.
  kAny,      ///< Whether any lane of a vector of bools holds.
  /// a, b, c: the work item's fragment of a * b + c, for matrices of 16 x 16 halves, 16 x 8 halves and 16 x 8
  /// floats that a warp holds as PTX's `mma.m16n8k16` lays them out. The whole warp must run it together.
  kMultiplyFragments,

  // Memory # is accessed at an i32 index that is known to be inside it. Narrow elements are widened to i32 on
  // a load and cut on a store. A vector is that many consecutive elements.
  kLoad,     ///< index.
  kStore,    ///< index, value.
  kAtomic,   ///< index, value (for a compare-exchange: expected, value). `Instruction::atomic` says which.
  kReserve,  ///< length: each slot of the local or private memory # must hold that many elements.
  kBarrier,  ///< # is the `Fence` bits.
  /// index: the bits of global memory # from there on, as a vector of any type. The address must be a
  /// multiple
  /// of the vector's size.
  kLoadPiece,
  /// index: the work item's fragments of four matrices of 8 x 8 halves, as PTX's `ldmatrix.x4` reads them
  /// from
  /// the ints of local memory #. Each member of the warp gives the start of one row, which is a multiple
  /// of 4.
  kLoadFragments,
  kLoadTransposedFragments,

  /// condition, values: unless the condition holds, the work item ends with fault site #. An array access is
  /// guarded by `check (below index, length)`. In `Form::kScheduled` the user's three global ids follow.
  kCheck,
  kCall,  ///< Function #. It may have any number of results.

  // Only in `Form::kSlots`, where a ref is a slot of a pool of objects that the kernel made.
  kAllocate,   ///< A slot of pool # that no live object has.
  kSlotIndex,  ///< A ref as an i32.
  /// value: gives it back, and marks where the host's volatile or atomic # was read. A reference is part of
  /// the
  /// shape, and has neither operand nor result.
  kVolatileRead,

  // Only in `Form::kObjects`, where a ref is a Java reference and # is one of the module's symbols.
  kNew,  ///< An object of class #, before its constructor.
  /// Initialises class #, or the one that declares the static field #. In a `try` it gives what it threw.
  kInitialise,
  kNewArray,  ///< length.
  kString,
  kGetField,   ///< object.
  kPutField,   ///< object, value.
  kInitField,  ///< object, value: a constructor's store to its own object. Gives the object afterwards.
  kGetStatic,
  kPutStatic,   ///< value.
  kLength,      ///< array.
  kGetElement,  ///< array, index.
  kPutElement,  ///< array, index, value.
  kInstanceOf,  ///< object. False for null.
  kIsNull,      ///< object.
  kSame,        ///< object, object.
  kInvoke,      ///< arguments: calls exactly method #. A constructor gives its object afterwards.
  kInvokeVirtual,
  kClosure,      ///< captured values: a lambda.
  kConcat,       ///< parts: a string.
  kException,    ///< values: the exception of fault site #, as an object that a handler can catch.
  kSuppress,     ///< exception, another: `addSuppressed`, which does nothing if they are null or the same.
  kLock,         ///< object, or nothing for the method's class: enters its monitor.
  kUnsupported,  ///< Refuses the kernel if it is reachable.
};

/// The immediate of an integer `kAdd`, `kSub` or `kMul` that never overflows, wherever it is moved. Drivers
/// then simplify addresses further. An overflow is undefined.
inline constexpr int64_t kNoWrap = 1;
/// The immediate of a `kFromHalf` whose NaNs need not keep their sign and payload. Only the emitter sets it.
inline constexpr int64_t kAnyNan = 1;

enum class MathFunction : uint8_t {
  // Exact.
  kSqrt,
  kFloor,
  kCeil,
  kRint,
  kFma,
  kRemainder,
  kCopySign,
  // Exact, on integers.
  kBitCount,
  kLeadingZeros,
  kMultiplyHigh,
  // Within a bound in ulps.
  kRsqrt,
  kCbrt,
  kExp,
  kExp2,
  kExp10,
  kExpm1,
  kLog,
  kLog2,
  kLog10,
  kLog1p,
  kPow,
  kHypot,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kAtan2,
  kSinh,
  kCosh,
  kTanh,
};

/// Each gives the element's earlier value. The element is an int or a long.
enum class AtomicOp : uint8_t { kAdd, kExchange, kCompareExchange, kMin, kMax, kAnd, kOr, kXor };

enum Fence : uint8_t { kLocalFence = 1, kGlobalFence = 2 };

}  // namespace kernlift::ir
