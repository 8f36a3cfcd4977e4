#pragma once

#include <functional>
#include <string>
#include <vector>

#include "translator/schedule/base/writer.h"
#include "translator/types/launch.h"

namespace kernlift::testing {

class Sketch;

/// A value of a sketch, or an int literal.
struct Expr {
  Expr(int32_t number) : literal(number) {}
  Expr(Sketch* owner, ir::ValueId value) : sketch(owner), id(value) {}

  Sketch* sketch = nullptr;
  ir::ValueId id{};
  int32_t literal = 0;
};

using Exprs = std::vector<Expr>;

/// Either operand may be a literal, which takes the other's type.
Expr Apply(ir::Op op, Expr left, Expr right);
inline Expr operator+(Expr left, Expr right) { return Apply(ir::Op::kAdd, left, right); }
inline Expr operator-(Expr left, Expr right) { return Apply(ir::Op::kSub, left, right); }
inline Expr operator*(Expr left, Expr right) { return Apply(ir::Op::kMul, left, right); }
inline Expr operator/(Expr left, Expr right) { return Apply(ir::Op::kDiv, left, right); }
inline Expr operator%(Expr left, Expr right) { return Apply(ir::Op::kRem, left, right); }
inline Expr operator&(Expr left, Expr right) { return Apply(ir::Op::kAnd, left, right); }
inline Expr operator^(Expr left, Expr right) { return Apply(ir::Op::kXor, left, right); }
inline Expr operator<(Expr left, Expr right) { return Apply(ir::Op::kLt, left, right); }

/// How a loop is written: it repeats while `counter test end`, or `end test counter` if it is reversed.
struct Counting {
  Expr first = 0;
  Expr end = 0;
  Expr step = 1;
  ir::Op test = ir::Op::kLt;
  bool is_reversed = false;
  bool tests_last = false;  ///< As a `do` loop inside an `if`.
};

/// Writes a kernel as lowering would, with every access and division checked, together with one launch of it.
class Sketch {
 public:
  using Body = std::function<Exprs(Expr counter, const Exprs& state)>;

  explicit Sketch(const std::vector<int32_t>& range);

  /// Global arrays must come before the others.
  ir::MemoryId Array(const std::string& name, Primitive element, int64_t length,
                     ir::Space space = ir::Space::kGlobal);
  Expr Scalar(int32_t value);
  Expr Id(int dimension = 0) { return Leaf(ir::Op::kGlobalId, dimension); }
  Expr Leaf(ir::Op op, int64_t immediate = 0);
  Expr Make(ir::Op op, ir::Type type, const Exprs& operands, int64_t immediate = 0);
  Expr Convert(Expr value, ir::Type type) { return Make(ir::Op::kConvert, type, {value}); }
  Expr Select(Expr condition, Expr if_true, Expr if_false);
  Expr Load(ir::MemoryId array, Expr index);
  void Store(ir::MemoryId array, Expr index, Expr value);
  void Update(ir::AtomicOp op, ir::MemoryId array, Expr index, Expr value);
  void Check(Expr condition);

  Exprs If(Expr condition, const std::function<Exprs()>& then, const std::function<Exprs()>& otherwise);
  void When(Expr condition, const std::function<void()>& then);
  Exprs For(const Counting& counting, const Exprs& state, const Body& body);
  void Repeat(const Counting& counting, const std::function<void(Expr)>& body);
  /// Leaves the innermost loop with this state, or the kernel.
  void BreakIf(Expr condition, const Exprs& state);
  void ReturnIf(Expr condition);

  ir::ValueId ValueOf(Expr value, ir::Type type = ir::kI32);
  ir::Type TypeOf(Expr value) const { return value.sketch == nullptr ? ir::kI32 : code_.TypeOf(value.id); }
  schedule::Writer& code() { return code_; }
  void AtLine(int line, const std::string& class_name = "K");
  /// Ends the kernel, and gives it optimised unless it is wanted `as_written`.
  ir::Module Finish(bool as_written = false);

  LaunchFacts facts;

 private:
  schedule::Values ValuesOf(const Exprs& values);
  Exprs ExprsOf(const schedule::Values& values);
  ir::ValueId Checked(ir::MemoryId array, Expr index);

  ir::Module module_;
  ir::Function kernel_{.name = "run"};
  schedule::Writer code_{kernel_};
  std::vector<ir::BlockId> loop_exits_;
};

}  // namespace kernlift::testing
