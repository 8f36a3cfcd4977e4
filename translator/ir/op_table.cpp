#include "translator/ir/op_table.h"

namespace kernlift::ir {
namespace {

using enum Form;
using enum Purity;
constexpr int kVariable = OpInfo::kVariable;

// A slot's index is not pure: it must not outlive its ref, whose liveness keeps the slot taken.
constexpr auto kOps = std::to_array<OpInfo>({
    {Op::kConstant, "const", kPure, kObjects, kScheduled, Immediate::kBits, 0, 1},
    {Op::kScalar, "scalar", kPure, kObjects, kScheduled, Immediate::kScalar, 0, 1},
    {Op::kPassId, "pass_id", kPure, kObjects, kScheduled, Immediate::kNone, 0, 1},
    {Op::kGlobalId, "global_id", kPure, kObjects, kScalar, Immediate::kNumber, 0, 1},
    {Op::kGlobalSize, "global_size", kPure, kObjects, kScalar, Immediate::kNumber, 0, 1},
    {Op::kLocalId, "local_id", kPure, kObjects, kScalar, Immediate::kNumber, 0, 1},
    {Op::kLocalSize, "local_size", kPure, kObjects, kScalar, Immediate::kNumber, 0, 1},
    {Op::kGroupId, "group_id", kPure, kObjects, kScalar, Immediate::kNumber, 0, 1},
    {Op::kGroupCount, "group_count", kPure, kObjects, kScalar, Immediate::kNumber, 0, 1},
    {Op::kCapacity, "capacity", kPure, kSlots, kScheduled, Immediate::kMemory, 0, 1},
    {Op::kWord, "word", kPure, kScheduled, kScheduled, Immediate::kNumber, 0, 1},
    {Op::kBufferLength, "buffer_length", kPure, kSlots, kScalar, Immediate::kMemory, 0, 1},
    {Op::kDeviceId, "device_id", kPure, kScheduled, kScheduled, Immediate::kNumber, 0, 1},
    {Op::kDeviceLocalId, "device_local_id", kPure, kScheduled, kScheduled, Immediate::kNumber, 0, 1},
    {Op::kDeviceGroupId, "device_group_id", kPure, kScheduled, kScheduled, Immediate::kNumber, 0, 1},
    {Op::kAdd, "add", kPure, kObjects, kScheduled, Immediate::kWrapping, 2, 1},
    {Op::kSub, "sub", kPure, kObjects, kScheduled, Immediate::kWrapping, 2, 1},
    {Op::kMul, "mul", kPure, kObjects, kScheduled, Immediate::kWrapping, 2, 1},
    {Op::kDiv, "div", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kRem, "rem", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kMin, "min", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kMax, "max", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kAnd, "and", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kOr, "or", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kXor, "xor", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kShl, "shl", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kShr, "shr", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kUshr, "ushr", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kNeg, "neg", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kAbs, "abs", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kNot, "not", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kMath, "math", kPure, kObjects, kScheduled, Immediate::kMath, kVariable, 1},
    {Op::kEq, "eq", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kNe, "ne", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kLt, "lt", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kLe, "le", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kBelow, "below", kPure, kObjects, kScheduled, Immediate::kNone, 2, 1},
    {Op::kSelect, "select", kPure, kObjects, kScheduled, Immediate::kNone, 3, 1},
    {Op::kConvert, "convert", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kNarrow, "narrow", kPure, kObjects, kScheduled, Immediate::kPrimitive, 1, 1},
    {Op::kBitcast, "bitcast", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kFromHalf, "from_half", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kToHalf, "to_half", kPure, kObjects, kScheduled, Immediate::kNone, 1, 1},
    {Op::kSplat, "splat", kPure, kScheduled, kScheduled, Immediate::kNone, 1, 1},
    {Op::kPack, "pack", kPure, kScheduled, kScheduled, Immediate::kNone, kVariable, 1},
    {Op::kExtract, "extract", kPure, kScheduled, kScheduled, Immediate::kNumber, 1, 1},
    {Op::kAny, "any", kPure, kScheduled, kScheduled, Immediate::kNone, 1, 1},
    {Op::kMultiplyFragments, "multiply_fragments", kEffect, kScheduled, kScheduled, Immediate::kNone, 3, 1},
    {Op::kLoad, "load", kRemovable, kSlots, kScheduled, Immediate::kMemory, 1, 1},
    {Op::kStore, "store", kEffect, kSlots, kScheduled, Immediate::kMemory, 2, 0},
    {Op::kAtomic, "atomic", kEffect, kSlots, kScheduled, Immediate::kMemory, kVariable, 1},
    {Op::kReserve, "reserve", kEffect, kSlots, kScalar, Immediate::kMemory, 1, 0},
    {Op::kBarrier, "barrier", kEffect, kObjects, kScheduled, Immediate::kNumber, 0, 0},
    {Op::kLoadPiece, "load_piece", kRemovable, kScheduled, kScheduled, Immediate::kMemory, 1, 1},
    {Op::kLoadFragments, "load_fragments", kEffect, kScheduled, kScheduled, Immediate::kMemory, 1, 1},
    {Op::kLoadTransposedFragments, "load_transposed_fragments", kEffect, kScheduled, kScheduled,
     Immediate::kMemory, 1, 1},
    {Op::kCheck, "check", kEffect, kObjects, kScheduled, Immediate::kSite, kVariable, 0},
    {Op::kCall, "call", kEffect, kObjects, kScheduled, Immediate::kFunction, kVariable, kVariable},
    {Op::kAllocate, "allocate", kRemovable, kSlots, kSlots, Immediate::kNumber, 0, 1},
    {Op::kSlotIndex, "slot_index", kRemovable, kSlots, kSlots, Immediate::kNone, 1, 1},
    {Op::kVolatileRead, "volatile_read", kEffect, kSlots, kSlots, Immediate::kSymbol, kVariable, kVariable},
    {Op::kNew, "new", kEffect, kObjects, kObjects, Immediate::kSymbol, 0, 1},
    {Op::kInitialise, "initialise", kEffect, kObjects, kObjects, Immediate::kSymbol, 0, kVariable},
    {Op::kNewArray, "new_array", kEffect, kObjects, kObjects, Immediate::kSymbol, 1, 1},
    {Op::kString, "string", kEffect, kObjects, kObjects, Immediate::kSymbol, 0, 1},
    {Op::kGetField, "get_field", kEffect, kObjects, kObjects, Immediate::kSymbol, 1, 1},
    {Op::kPutField, "put_field", kEffect, kObjects, kObjects, Immediate::kSymbol, 2, 0},
    {Op::kInitField, "init_field", kEffect, kObjects, kObjects, Immediate::kSymbol, 2, 1},
    {Op::kGetStatic, "get_static", kEffect, kObjects, kObjects, Immediate::kSymbol, 0, 1},
    {Op::kPutStatic, "put_static", kEffect, kObjects, kObjects, Immediate::kSymbol, 1, 0},
    {Op::kLength, "length", kEffect, kObjects, kObjects, Immediate::kNumber, 1, 1},
    {Op::kGetElement, "get_element", kEffect, kObjects, kObjects, Immediate::kNumber, 2, 1},
    {Op::kPutElement, "put_element", kEffect, kObjects, kObjects, Immediate::kNumber, 3, kVariable},
    {Op::kInstanceOf, "instance_of", kEffect, kObjects, kObjects, Immediate::kSymbol, 1, 1},
    {Op::kIsNull, "is_null", kEffect, kObjects, kObjects, Immediate::kNone, 1, 1},
    {Op::kSame, "same", kEffect, kObjects, kObjects, Immediate::kNone, 2, 1},
    {Op::kInvoke, "invoke", kEffect, kObjects, kObjects, Immediate::kSymbol, kVariable, kVariable},
    {Op::kInvokeVirtual, "invoke_virtual", kEffect, kObjects, kObjects, Immediate::kSymbol, kVariable,
     kVariable},
    {Op::kClosure, "closure", kEffect, kObjects, kObjects, Immediate::kSymbol, kVariable, 1},
    {Op::kConcat, "concat", kEffect, kObjects, kObjects, Immediate::kSymbol, kVariable, 1},
    {Op::kException, "exception", kEffect, kObjects, kObjects, Immediate::kSite, kVariable, 1},
    {Op::kSuppress, "suppress", kEffect, kObjects, kObjects, Immediate::kNone, 2, 0},
    {Op::kLock, "lock", kEffect, kObjects, kObjects, Immediate::kNone, kVariable, 0},
    {Op::kUnsupported, "unsupported", kEffect, kObjects, kObjects, Immediate::kSymbol, kVariable, kVariable},
});

constexpr bool FollowsTheEnumeration() {
  for (size_t i = 0; i < kOps.size(); ++i) {
    if (Index(kOps.at(i).op) != i) return false;
  }
  return kOps.back().op == Op::kUnsupported;
}
static_assert(FollowsTheEnumeration());

constexpr auto kMathFunctions = std::to_array<MathInfo>({
    {"sqrt", 1},      {"floor", 1},        {"ceil", 1},     {"rint", 1},
    {"fma", 3},       {"remainder", 2},    {"copysign", 2}, {"popcount", 1, true},
    {"clz", 1, true}, {"mul_hi", 2, true}, {"rsqrt", 1},    {"cbrt", 1},
    {"exp", 1},       {"exp2", 1},         {"exp10", 1},    {"expm1", 1},
    {"log", 1},       {"log2", 1},         {"log10", 1},    {"log1p", 1},
    {"pow", 2},       {"hypot", 2},        {"sin", 1},      {"cos", 1},
    {"tan", 1},       {"asin", 1},         {"acos", 1},     {"atan", 1},
    {"atan2", 2},     {"sinh", 1},         {"cosh", 1},     {"tanh", 1},
});
static_assert(kMathFunctions.size() == Index(MathFunction::kTanh) + 1);

}  // namespace

std::span<const OpInfo> AllOps() { return kOps; }

const OpInfo& InfoOf(Op op) { return kOps.at(Index(op)); }

Immediate ImmediateOf(Op op, Form form) {
  return op == Op::kCall && form == kObjects ? Immediate::kSymbol : InfoOf(op).immediate;
}

std::span<const MathInfo> AllMathFunctions() { return kMathFunctions; }

const MathInfo& InfoOf(MathFunction function) { return kMathFunctions.at(Index(function)); }

}  // namespace kernlift::ir
