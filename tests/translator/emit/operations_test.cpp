#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <optional>

#include "tests/translator/emit/device.h"
#include "translator/ir/bits.h"
#include "translator/ir/builder.h"
#include "translator/ir/op_table.h"
#include "translator/ir/printer.h"
#include "translator/ir/typing.h"
#include "translator/passes/evaluate.h"

// The driver's compiler and the constant folder share nothing, so their agreement vouches for both.
namespace kernlift::emit {
namespace {

using ir::Kind;
using ir::Op;
using ir::ValueId;

constexpr size_t kEdges = 16;
constexpr std::array kKinds{Kind::kBool, Kind::kI32, Kind::kI64, Kind::kF32, Kind::kF64};

template <typename T>
int64_t EdgeOf(size_t i) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::is_integer) {
    return std::array<T, kEdges>{0,
                                 1,
                                 -1,
                                 2,
                                 -7,
                                 31,
                                 32,
                                 65,
                                 128,
                                 -129,
                                 40000,
                                 16777217,
                                 Limits::max() / 3,
                                 Limits::max(),
                                 Limits::min(),
                                 Limits::min() + 1}
        .at(i);
  } else {
    return ir::BitsOf(std::array<T, kEdges>{0, -0.0, 1, -1, 2.5, -0.5, T{1} / 3, 7, 0x1p31, -0x1p63, 0x1p70,
                                            Limits::max(), Limits::denorm_min(), Limits::infinity(),
                                            -Limits::infinity(), Limits::quiet_NaN()}
                          .at(i));
  }
}

/// Operand `position` of item `item`: the first two run through all pairs.
int64_t Operand(Kind kind, size_t position, size_t item) {
  const size_t i = std::array{item, item / kEdges, item * 7 + item / kEdges}.at(position) % kEdges;
  switch (kind) {
    case Kind::kBool: return static_cast<int64_t>(i % 2);
    case Kind::kI32: return EdgeOf<int32_t>(i);
    case Kind::kI64: return EdgeOf<int64_t>(i);
    case Kind::kF32: return EdgeOf<float>(i);
    default: return EdgeOf<double>(i);
  }
}

bool IsNan(Kind kind, int64_t bits) {
  return (kind == Kind::kF32 && std::isnan(ir::FloatOf(bits))) ||
         (kind == Kind::kF64 && std::isnan(ir::DoubleOf(bits)));
}

struct Case {
  Op op;
  int64_t immediate;
  std::vector<Kind> operands;
  Kind result;

  std::optional<int64_t> Expected(size_t item) const {
    std::vector<int64_t> bits;
    bits.reserve(operands.size());
    for (size_t i = 0; i < operands.size(); ++i) bits.push_back(Operand(operands[i], i, item));
    return passes::Evaluate(op, immediate, operands[0], result, bits);
  }
  bool IsWellTyped() const {
    ir::Function function;
    ir::Instruction instruction{
        .op = op, .results = {function.values.Add({{result}})}, .immediate = immediate};
    for (const Kind kind : operands) instruction.operands.push_back(function.values.Add({{kind}}));
    return ir::IsWellTyped({}, function, instruction);
  }
};

/// Every exact operation at every type that it takes.
std::vector<Case> AllCases() {
  std::vector<Case> cases;
  for (const ir::OpInfo& info : ir::AllOps().subspan(Index(Op::kAdd), Index(Op::kSplat) - Index(Op::kAdd))) {
    const size_t immediates = info.op == Op::kMath     ? ir::AllMathFunctions().size()
                              : info.op == Op::kNarrow ? 4
                                                       : 1;
    for (size_t immediate = 0; immediate < immediates; ++immediate) {
      const int count = info.op == Op::kMath ? ir::AllMathFunctions()[immediate].operands : info.operands;
      for (const Kind kind : kKinds) {
        std::vector<Kind> operands(count, kind);
        if (info.op == Op::kSelect) operands[0] = Kind::kBool;
        if (info.op >= Op::kShl && info.op <= Op::kUshr) operands[1] = Kind::kI32;
        for (const Kind result : kKinds) {
          const Case each{info.op, static_cast<int64_t>(immediate), operands, result};
          if (each.IsWellTyped() && each.Expected(0)) cases.push_back(each);
        }
      }
    }
  }
  return cases;
}

/// Operands and results travel as longs, in rows of one for each item.
class Harness {
 public:
  static constexpr size_t kItems = kEdges * kEdges;
  static constexpr size_t kPositions = 3;

  explicit Harness(uint8_t lanes)
      : lanes_(lanes), out_(module_.functions[module_.functions.Add({.name = "run"})]) {
    module_.memories.resize(2, {.name = "data", .element = Primitive::kLong});
    first_ = out_.Binary(Op::kMul, out_.Make(Op::kDeviceId, ir::kI32), out_.Int(lanes));
  }

  void Check(const Target& limits) {
    const std::vector<Case> cases = AllCases();
    ASSERT_GT(cases.size(), 100);
    std::vector<int64_t> inputs;
    std::vector<ValueId> loaded;
    for (const Kind kind : kKinds) {
      for (size_t position = 0; position < kPositions; ++position) {
        loaded.push_back(FromBits(out_.Make(Op::kLoad, {Kind::kI64, lanes_}, {Row(loaded.size())}, 0), kind));
        for (size_t item = 0; item < kItems; ++item) inputs.push_back(Operand(kind, position, item));
      }
    }
    for (size_t row = 0; row < cases.size(); ++row) {
      const auto& [op, immediate, kinds, result] = cases[row];
      std::vector<ValueId> operands;
      operands.reserve(kinds.size());
      for (size_t i = 0; i < kinds.size(); ++i) operands.push_back(loaded[Index(kinds[i]) * kPositions + i]);
      out_.Do(Op::kStore, {Row(row), ToBits(out_.Make(op, {result, lanes_}, operands, immediate))}, 1);
    }
    out_.End(ir::Exit::kReturn);
    testing::Launch launch{.items = kItems / lanes_};
    launch.Add(inputs);
    launch.Add(std::vector<int64_t>(cases.size() * kItems));
    testing::BuiltKernel(module_, limits).Run(launch);
    for (size_t row = 0; row < cases.size(); ++row) Compare(cases[row], launch, row);
  }

 private:
  static void Compare(const Case& each, const testing::Launch& launch, size_t row) {
    for (size_t item = 0; item < kItems; ++item) {
      auto got = launch.Get<int64_t>(1, row * kItems + item);
      if (each.result == Kind::kF32) got = static_cast<uint32_t>(got);
      const int64_t expected = *each.Expected(item);
      if (IsNan(each.result, got) && IsNan(each.result, expected)) continue;
      ASSERT_EQ(got, expected) << ir::InfoOf(each.op).name << " " << each.immediate << " of "
                               << ir::ToString({each.operands.back()}) << " to "
                               << ir::ToString({each.result}) << ", item " << item;
    }
  }

  ValueId Row(size_t row) {
    return out_.Binary(Op::kAdd, first_, out_.Int(static_cast<int32_t>(row * kItems)));
  }
  ValueId Change(Op op, Kind to, ValueId value) { return out_.Make(op, {to, lanes_}, {value}); }

  ValueId FromBits(ValueId bits, Kind kind) {
    switch (kind) {
      case Kind::kBool: return out_.Compare(Op::kNe, bits, out_.Constant({Kind::kI64, lanes_}, 0));
      case Kind::kF32: return Change(Op::kBitcast, kind, Change(Op::kConvert, Kind::kI32, bits));
      case Kind::kF64: return Change(Op::kBitcast, kind, bits);
      default: return Change(Op::kConvert, kind, bits);
    }
  }

  ValueId ToBits(ValueId value) {
    const Kind kind = out_.TypeOf(value).kind;
    if (kind == Kind::kF64) return Change(Op::kBitcast, Kind::kI64, value);
    if (kind == Kind::kBool) value = Change(Op::kConvert, Kind::kI32, value);
    if (kind == Kind::kF32) value = Change(Op::kBitcast, Kind::kI32, value);
    return Change(Op::kConvert, Kind::kI64, value);
  }

  uint8_t lanes_;
  ir::Module module_{.form = ir::Form::kScheduled};
  ir::Builder out_;
  ValueId first_{};
};

TEST(Operations, GiveJavasBitsOnScalars) { Harness(1).Check({}); }

TEST(Operations, GiveJavasBitsInPtx) { Harness(1).Check({.has_ampere_ptx = true}); }

TEST(Operations, GiveJavasBitsOnShortVectorsWithoutExactDivision) {
  Harness(2).Check({.has_exact_divide_sqrt = false});
}

TEST(Operations, GiveJavasBitsOnLongVectors) { Harness(16).Check({}); }

TEST(Operations, GiveJavasBitsOnACpusScalars) { Harness(1).Check(Target::Cpu()); }

TEST(Operations, GiveJavasBitsOnACpusVectors) { Harness(8).Check(Target::Cpu()); }

TEST(Operations, DivideAllOfACpusLanesByOneInt) {
  constexpr uint8_t kLanes = 8;
  constexpr ir::Type kInts{Kind::kI32, kLanes};
  std::vector<int32_t> divisors(kEdges);
  for (size_t i = 0; i < kEdges; ++i) divisors[i] = static_cast<int32_t>(EdgeOf<int32_t>(i));
  // The product of 49 and its rounded reciprocal is below 1.
  for (int32_t divisor = -300; divisor < 300; ++divisor) divisors.push_back(divisor);
  std::vector<int32_t> dividends;
  for (const int64_t divisor : divisors) {
    const int64_t most = divisor == 0 ? 0 : INT32_MAX / divisor * divisor;
    for (const int64_t dividend : std::array<int64_t, kLanes>{divisor, -divisor, most, most - 1, -most,
                                                              1 - most, INT32_MIN, INT32_MAX})
      dividends.push_back(static_cast<int32_t>(dividend));
  }

  for (const Op op : {Op::kDiv, Op::kRem}) {
    ir::Module module{.form = ir::Form::kScheduled};
    module.memories.resize(2, {.name = "data", .element = Primitive::kInt});
    ir::Builder out(module.functions[module.functions.Add({.name = "run"})]);
    const ValueId item = out.Make(Op::kDeviceId, ir::kI32);
    const ValueId first = out.Binary(Op::kMul, item, out.Int(kLanes));
    const ValueId divisor = out.Make(Op::kSplat, kInts, {out.Make(Op::kLoad, ir::kI32, {item}, 0)});
    out.Do(Op::kStore, {first, out.Make(op, kInts, {out.Make(Op::kLoad, kInts, {first}, 1), divisor})}, 1);
    out.End(ir::Exit::kReturn);
    testing::Launch launch{.items = divisors.size()};
    launch.Add(divisors);
    launch.Add(dividends);
    testing::BuiltKernel(module, Target::Cpu()).Run(launch);
    for (size_t i = 0; i < dividends.size(); ++i) {
      const std::vector<int64_t> operands{dividends[i], divisors[i / kLanes]};
      ASSERT_EQ(launch.Get<int32_t>(1, i), passes::Evaluate(op, 0, Kind::kI32, Kind::kI32, operands))
          << operands[0] << " by " << operands[1];
    }
  }
}

}  // namespace
}  // namespace kernlift::emit
