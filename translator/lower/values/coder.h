#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/lower/values/datum.h"
#include "translator/lower/values/foresight.h"

namespace kernlift::lower {

/// Builds one function in terms of data. It folds constants, to tell which branches can never be taken, so
/// that what they contain is neither translated nor refused. After a dead end it goes on accepting code,
/// which is dropped.
class Coder : private ir::Builder {
 public:
  using ValueId = ir::ValueId;

  explicit Coder(ir::Function& function) : Builder(function) {}

  // Those of the builder's methods that have nothing to fold.
  using Builder::AddBlock, Builder::AddParameter, Builder::block, Builder::function, Builder::MoveTo;
  using Builder::Append, Builder::Atomic, Builder::Constant, Builder::Do, Builder::Make, Builder::Select;
  using Builder::Branch, Builder::End, Builder::Jump, Builder::location, Builder::SetLocation,
      Builder::TypeOf;

  bool IsDead() const { return function().blocks[block()].terminator.exit == ir::Exit::kUnreachable; }
  /// No work item passes this point.
  void DeadEnd();
  /// Leaves the current block as it is, for someone else to finish.
  void Detach();

  /// The value of an int or a bool that is always the same.
  std::optional<int32_t> Known(ValueId value) const;
  std::optional<Foresight> Foresee(ValueId value) const;
  /// Notes what is foreseen of `value`, and gives the value to use in its place.
  ValueId Assume(ValueId value, Foresight foresight);
  ValueId Fixed(ir::Type type, int64_t bits);
  ValueId Int(int32_t value) { return Fixed(ir::kI32, value); }
  ValueId Bool(bool value) { return Fixed(ir::kBool, value ? 1 : 0); }
  /// A pure operation, or its value if that is known.
  ValueId Fold(ir::Op op, ir::Type type, ir::Operands operands, int64_t immediate = 0);
  ValueId Binary(ir::Op op, ValueId left, ValueId right) { return Fold(op, TypeOf(left), {left, right}); }
  ValueId Compare(ir::Op op, ValueId left, ValueId right) { return Fold(op, ir::kBool, {left, right}); }
  ValueId Not(ValueId condition) { return Fold(ir::Op::kNot, ir::kBool, {condition}); }

  Datum Wrap(ValueId value) const { return Datum::Of(TypeOf(value), value); }
  /// A bool as Java's boolean.
  Datum Boolean(ValueId condition) { return Wrap(Fold(ir::Op::kConvert, ir::kI32, {condition})); }
  /// Zero, or `Nothing` for a ref.
  Datum Placeholder(ir::Type type);

  /// The work item's place in the range, counted with dimension 0 innermost, as an integer of `type`.
  ValueId ItemNumber(ir::Type type);

  ValueId TagOf(const Datum& reference);
  ValueId HasTag(const Datum& reference, Tag tag);
  /// Appends the parts of `datum`, laid out as those of the wider `type`.
  void Flatten(const Datum& datum, const Datum& type, std::vector<ValueId>& values);
  std::vector<ValueId> Flatten(const Data& data, const Data& types);
  /// Data of `types` whose parts are new parameters of `block`.
  Data AddParameters(ir::BlockId block, Data types);

  /// Runs `then` where `condition` holds and `otherwise` elsewhere, and gives what they give.
  Datum If(ValueId condition, ir::Type result, const std::function<Datum()>& then,
           const std::function<Datum()>& otherwise);
  /// Runs `visit` for whichever object the non-null `reference` is, and gives what it gives.
  Datum Cases(const Datum& reference, ir::Type result, const std::function<Datum(const Object&)>& visit);
  /// Runs `body` for each index from 0 up to `count`.
  void Repeat(ValueId count, const std::function<void(ValueId)>& body);

 private:
  std::optional<Foresight> Evaluate(ir::Op op, ir::Type type, const ir::Operands& operands,
                                    int64_t immediate) const;

  std::map<std::pair<ir::Type, int64_t>, ValueId> constants_;
  std::unordered_map<ValueId, Foresight> foreseen_;
};

/// A point where paths meet, each with data of its own types.
class Join {
 public:
  /// Ends the current path here, unless it is dead.
  void Arrive(Coder& code, Data data);
  bool IsReached() const { return !arrivals_.empty(); }
  /// Widens `types` to cover every arrival.
  void Cover(Data& types) const;
  /// Finishes every arrival with a jump to `block`, whose parameters have `types`.
  void JumpTo(Coder& code, ir::BlockId block, const Data& types);
  /// Continues after the join, with its data. If nothing arrived, the code is dead and there are
  /// none.
  Data Close(Coder& code);

 private:
  struct Arrival {
    ir::BlockId from{};
    Data data;
  };

  std::vector<Arrival> arrivals_;
};

}  // namespace kernlift::lower
