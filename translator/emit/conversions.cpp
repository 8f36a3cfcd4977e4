#include "translator/emit/conversions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "translator/ir/bits.h"
#include "translator/ir/cfg.h"

namespace kernlift::emit {
namespace {

using ir::Op;
using ir::ValueId;

/// Stands for a number that may also be a NaN.
constexpr double kUnbounded = std::numeric_limits<double>::infinity();
/// Numbers between this and its reciprocal neither overflow a float nor count as zero.
constexpr double kLargestBound = 0x1p100;
/// It allows for the rounding of an operation, even under fast math.
constexpr double kRoundingSlack = 1.001;

/// A bound on the magnitude of each value of a function, in every lane.
class Magnitudes {
 public:
  Magnitudes(const ir::Module& module, const ir::Function& function)
      : module_(module), function_(function), constants_(function.values.size()) {
    for (const ir::Value& value : function.values) bounds_.Add(LimitOf(value.type));
    const ir::Cfg cfg(function);
    for (const ir::BlockId id : cfg.order()) {
      Join(id, cfg);
      for (const ir::Instruction& each : function.blocks[id].instructions) {
        if (each.results.size() == 1) Note(each);
      }
    }
  }

  double Of(ValueId value) const { return bounds_[value]; }

  static double LimitOf(ir::Type type) {
    if (type.kind == ir::Kind::kBool) return 1;
    return type.IsFloat() ? kUnbounded : type.kind == ir::Kind::kI64 ? 0x1p63 : 0x1p31;
  }

 private:
  // An argument that comes round a loop still has the limit of its type.
  void Join(ir::BlockId id, const ir::Cfg& cfg) {
    const std::vector<ValueId>& parameters = function_.blocks[id].parameters;
    for (size_t i = 0; id != ir::kEntryBlock && i < parameters.size(); ++i) {
      double bound = 0;
      for (const ir::BlockId from : cfg.Predecessors(id)) {
        for (const ir::Edge& edge : function_.blocks[from].terminator.edges) {
          if (edge.target == id) bound = std::max(bound, Of(edge.arguments[i]));
        }
      }
      bounds_[parameters[i]] = bound;
    }
  }

  void Note(const ir::Instruction& instruction) {
    const ValueId result = instruction.result();
    const ir::Type type = function_.values[result].type;
    if (instruction.op == Op::kSplat) constants_[result] = constants_[instruction.operands[0]];
    if (instruction.op == Op::kConstant) {
      constants_[result] = type.kind == ir::Kind::kF32   ? ir::FloatOf(instruction.immediate)
                           : type.kind == ir::Kind::kF64 ? ir::DoubleOf(instruction.immediate)
                                                         : static_cast<double>(instruction.immediate);
    }
    const double bound = kRoundingSlack * Compute(instruction, type);
    if (bound < kLargestBound) bounds_[result] = std::min(bounds_[result], bound + (1 / kLargestBound));
  }

  static double LimitOf(Primitive element) {
    return element < Primitive::kInt ? std::ldexp(1, 8 * static_cast<int>(SizeOf(element))) : kUnbounded;
  }

  double Compute(const ir::Instruction& instruction, ir::Type type) const {
    const ir::Operands& operands = instruction.operands;
    const double right = operands.size() == 2 ? constants_[operands[1]].value_or(NAN) : NAN;
    switch (instruction.op) {
      case Op::kConstant: return std::abs(constants_[instruction.result()].value_or(NAN));
      case Op::kLoad: return LimitOf(module_.memories[instruction.As<ir::MemoryId>()].element);
      case Op::kNarrow: return LimitOf(instruction.As<Primitive>());
      case Op::kAdd:
      case Op::kSub: return Of(operands[0]) + Of(operands[1]);
      case Op::kMul: return Of(operands[0]) * Of(operands[1]);
      case Op::kDiv:
        return std::abs(right) > 1 / kLargestBound ? Of(operands[0]) / std::abs(right) : kUnbounded;
      case Op::kRem: return type.IsInteger() && right > 0 ? right : kUnbounded;
      case Op::kAnd: return right >= 0 ? right : kUnbounded;
      case Op::kShr:
      case Op::kUshr:
        if (!(right >= 1 && right < 32)) return kUnbounded;
        return ((instruction.op == Op::kShr ? Of(operands[0]) : 2 * LimitOf(type)) / std::exp2(right)) + 1;
      case Op::kMath: return OfMath(instruction);
      case Op::kSelect: return std::max(Of(operands[1]), Of(operands[2]));
      case Op::kMin:
      case Op::kMax:
      case Op::kNeg:
      case Op::kAbs:
      case Op::kConvert:
      case Op::kSplat:
      case Op::kPack:
      case Op::kExtract: return Of(*std::ranges::max_element(operands, {}, [&](ValueId v) { return Of(v); }));
      default: return kUnbounded;
    }
  }

  double OfMath(const ir::Instruction& instruction) const {
    const ir::Operands& operands = instruction.operands;
    switch (instruction.As<ir::MathFunction>()) {
      case ir::MathFunction::kFloor:
      case ir::MathFunction::kCeil:
      case ir::MathFunction::kRint: return Of(operands[0]) + 1;
      case ir::MathFunction::kFma: return (Of(operands[0]) * Of(operands[1])) + Of(operands[2]);
      default: return kUnbounded;
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  IdVector<ValueId, double> bounds_;
  IdVector<ValueId, std::optional<double>> constants_;
};

}  // namespace

void MarkSafeConversions(const ir::Module& module, ir::Function& function) {
  const Magnitudes magnitudes(module, function);
  for (ir::Block& block : function.blocks) {
    for (ir::Instruction& each : block.instructions) {
      if (each.op != Op::kConvert || !function.values[each.operands[0]].type.IsFloat()) continue;
      const ir::Type type = function.values[each.result()].type;
      if (type.IsInteger() && magnitudes.Of(each.operands[0]) < Magnitudes::LimitOf(type))
        each.immediate = kInRange;
    }
  }
}

}  // namespace kernlift::emit
