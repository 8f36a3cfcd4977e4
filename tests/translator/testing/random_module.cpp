#include "tests/translator/testing/random_module.h"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "translator/ir/bits.h"
#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace kernlift::testing {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;
using Values = std::vector<ValueId>;

constexpr ir::MemoryId kOut{0};
constexpr ir::MemoryId kSharedCells{1};
constexpr int kCells = 3;
/// Each block takes the number of back edges that may still be taken, then this many values.
constexpr int kCarried = 2;

class FunctionMaker {
 public:
  FunctionMaker(ir::Module& module, ir::FunctionId id, const RandomShape& shape, std::mt19937& random)
      : module_(module),
        id_(id),
        shape_(shape),
        random_(random),
        function_(module.functions[id]),
        out_(function_) {}

  void Make() {
    own_cells_ = module_.memories.Add({.space = ir::Space::kPrivate, .capacity = kCells});
    for (int i = 0; i < shape_.blocks; ++i) {
      const BlockId block = out_.AddBlock();
      for (int j = 0; j <= kCarried; ++j) out_.AddParameter(block, ir::kI32);
    }
    ChooseEdges();
    const ir::Cfg cfg(function_);
    IdVector<BlockId, Values> pools(function_.blocks.size());
    for (const BlockId block : cfg.order()) {
      out_.MoveTo(block);
      pool_ = block == ir::kEntryBlock || Below(2) == 0 ? Values{} : pools[cfg.Dominator(block)];
      block == ir::kEntryBlock ? Begin() : Fill(block);
      pools[block] = pool_;
    }
    for (const BlockId block : function_.blocks.ids()) {
      if (!cfg.IsReachable(block)) function_.blocks[block].terminator = {ir::Exit::kUnreachable};
    }
  }

 private:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  template <typename T, size_t N>
  T OneOf(const std::array<T, N>& options) {
    return options.at(Below(N));
  }
  bool IsKernel() const { return id_ == ir::kKernelFunction; }
  bool IsUniform() const { return IsKernel() && shape_.has_barriers; }
  ValueId Item() { return out_.Make(Op::kDeviceId, ir::kI32); }
  ValueId Constant() {
    return out_.Int(OneOf(std::array{0, 1, 0, 1, -1, 2, 3, 7, 32, 1000, INT32_MIN, INT32_MAX}));
  }
  ValueId Any() { return Below(3) == 0 ? Constant() : pool_[Below(pool_.size())]; }
  void NewLine() {
    out_.SetLocation(module_.locations.Add({{.line = static_cast<int>(module_.locations.size()) + 1}}));
  }

  void ChooseEdges() {
    out_.Jump(BlockId{1});
    for (int i = 1; i < shape_.blocks; ++i) {
      const auto forward = [&] { return static_cast<BlockId>(std::min(i + 1 + Below(3), shape_.blocks)); };
      std::vector<ir::Edge>& edges = function_.blocks[static_cast<BlockId>(i)].terminator.edges;
      if (Below(4) != 0) edges.push_back({Below(4) == 0 ? static_cast<BlockId>(1 + Below(i)) : forward()});
      edges.push_back({forward()});
    }
  }

  void Begin() {
    const auto zero = [&](ir::MemoryId cells) {
      for (int i = 0; i < kCells; ++i) out_.Do(Op::kStore, {out_.Int(i), out_.Int(0)}, cells);
    };
    zero(own_cells_);
    if (IsKernel()) {
      zero(kSharedCells);
      pool_ = {out_.Make(Op::kScalar, ir::kI32)};
      Check(out_.Compare(Op::kNe, Item(), pool_[0]));
      if (!IsUniform()) pool_.push_back(Item());
      for (size_t callee = 1; callee < module_.functions.size(); ++callee) Call(callee);
    } else {
      for (int i = 0; i < kCarried; ++i) pool_.push_back(out_.AddParameter(ir::kEntryBlock, ir::kI32));
    }
    out_.Jump(BlockId{1}, Arguments(out_.Int(4)));
  }

  Values Arguments(ValueId fuel) {
    Values arguments{fuel};
    const Values& own = function_.blocks[out_.block()].parameters;
    for (size_t i = 1; i <= kCarried; ++i)
      arguments.push_back(i < own.size() && Below(2) == 0 ? own[i] : Any());
    return arguments;
  }

  void Fill(BlockId id) {
    const Values parameters = function_.blocks[id].parameters;
    pool_.insert(pool_.end(), parameters.begin() + 1, parameters.end());
    for (int count = Below(2) == 0 ? 0 : Below(6); count > 0; --count) AddStatement();
    std::vector<ir::Edge> edges = function_.blocks[id].terminator.edges;
    if (edges.empty()) {
      Record(Any());
      return out_.End(ir::Exit::kReturn, IsKernel() ? Values{} : Values{Any(), Any()});
    }
    for (ir::Edge& edge : edges) {
      edge.arguments =
          Arguments(edge.target > id ? parameters[0] : out_.Binary(Op::kSub, parameters[0], out_.Int(1)));
    }
    if (edges.size() == 1) return out_.Jump(edges[0].target, edges[0].arguments);
    ValueId condition = Condition();
    if (edges[0].target <= id)
      condition = out_.Binary(Op::kAnd, condition, out_.Compare(Op::kLt, out_.Int(0), parameters[0]));
    out_.Branch(condition, edges[0], edges[1]);
  }

  /// Often NaN, infinite or a negative zero.
  ValueId Float() {
    const Values operands{out_.Make(Op::kConvert, ir::kF32, {Any()}),
                          out_.Make(Op::kConvert, ir::kF32, {Any()})};
    return out_.Make(OneOf(std::array{Op::kDiv, Op::kMul, Op::kMin}), ir::kF32, operands);
  }

  ValueId ThreeWay() {
    const bool on_floats = Below(2) == 0;
    const ValueId left = on_floats ? Float() : Any();
    const ValueId right = on_floats ? Float() : Any();
    const int unordered = Below(2) == 0 ? 1 : -1;
    const ValueId opposite =
        unordered > 0 ? out_.Compare(Op::kLt, left, right) : out_.Compare(Op::kLt, right, left);
    const ValueId rest = out_.Select(out_.Compare(Op::kEq, left, right), out_.Int(0), out_.Int(unordered));
    return out_.Select(opposite, out_.Int(-unordered), rest);
  }

  ValueId Condition() {
    if (Below(8) == 0) return out_.Not(Condition());
    if (Below(8) == 0) {
      const Values operands{Condition(), Condition()};
      return out_.Make(OneOf(std::array{Op::kAnd, Op::kOr, Op::kXor, Op::kEq}), ir::kBool, operands);
    }
    Values operands = Below(4) == 0 ? Values{ThreeWay(), out_.Int(0)} : Values{Any(), Any()};
    if (Below(2) == 0) std::swap(operands[0], operands[1]);
    return out_.Make(OneOf(std::array{Op::kEq, Op::kNe, Op::kLt, Op::kLe, Op::kBelow}), ir::kBool, operands);
  }

  void Record(ValueId value) {
    const ValueId scaled =
        out_.Binary(Op::kMul, out_.Make(Op::kLoad, ir::kI32, {Item()}, kOut), out_.Int(31));
    out_.Do(Op::kStore, {Item(), out_.Binary(Op::kAdd, scaled, value)}, kOut);
  }

  void Check(ValueId condition) {
    NewLine();
    out_.Do(Op::kCheck, {condition, Any(), Item(), out_.Int(0), out_.Int(0)},
            module_.sites.Add(module_.sites[ir::SiteId{0}]));
  }

  void Call(size_t callee) {
    NewLine();
    const Values results =
        out_.Append(Op::kCall, {ir::kI32, ir::kI32}, {Any(), Item()}, static_cast<int64_t>(callee));
    const ValueId result = results[Below(2)];
    IsUniform() ? Record(result) : pool_.push_back(result);
  }

  void AddStatement() {
    const ir::MemoryId cells = IsUniform() || Below(2) == 0 ? own_cells_ : kSharedCells;
    const size_t callee = Index(id_) + 1 + Below(2 * module_.functions.size());
    switch (Below(12)) {
      case 0:
      case 1: return Record(Any());
      case 2:
        return pool_.push_back(out_.Make(Op::kConvert, ir::kI32, {Below(2) == 0 ? Condition() : Float()}));
      case 3: return pool_.push_back(out_.Make(Op::kSelect, ir::kI32, {Condition(), Any(), Any()}));
      case 4: return out_.Do(Op::kStore, {out_.Int(Below(kCells)), Any()}, cells);
      case 5: return pool_.push_back(out_.Make(Op::kLoad, ir::kI32, {out_.Int(Below(kCells))}, cells));
      case 6: {
        const ValueId is_spared = out_.Compare(Op::kNe, Item(), out_.Int(Below(256)));
        return Check(out_.Binary(Op::kOr, is_spared, Condition()));
      }
      case 7: return callee < module_.functions.size() ? Call(callee) : Record(Any());
      case 8:
      case 9:
        if (IsUniform()) return out_.Do(Op::kBarrier, {}, ir::kLocalFence);
        [[fallthrough]];
      default: break;
    }
    const Op op = OneOf(std::array{Op::kAdd, Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem, Op::kMin,
                                   Op::kAnd, Op::kOr, Op::kXor, Op::kShl, Op::kShr, Op::kUshr});
    pool_.push_back(out_.Make(op, ir::kI32, {Any(), Any()}));
  }

  ir::Module& module_;
  ir::FunctionId id_;
  const RandomShape& shape_;
  std::mt19937& random_;
  ir::Function& function_;
  ir::Builder out_;
  ir::MemoryId own_cells_{};
  Values pool_;  ///< The ints that are at hand.
};

}  // namespace

ir::Module RandomModule(uint32_t seed, const RandomShape& shape) {
  std::mt19937 random(seed);
  ir::Module module{.form = ir::Form::kScheduled};
  module.memories.Add({.name = "out"});
  module.memories.Add({.name = "cells", .space = ir::Space::kPrivate, .capacity = kCells});
  module.scalars.Add({"victim"});
  module.sites.Add({"java/lang/Error", "(I)V", {{{{"", Primitive::kInt}}}}});
  module.functions.Add({.name = "run"});
  module.functions.resize(shape.functions, {.name = "f", .results = {ir::kI32, ir::kI32}});
  for (const ir::FunctionId id : module.functions.ids()) FunctionMaker(module, id, shape, random).Make();
  return module;
}

}  // namespace kernlift::testing
