#include "translator/lower/values/coder.h"

#include <algorithm>
#include <utility>

#include "translator/passes/evaluate.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

void Coder::DeadEnd() { End(ir::Exit::kUnreachable); }

void Coder::Detach() {
  MoveTo(AddBlock());
  DeadEnd();
}

std::optional<int32_t> Coder::Known(ValueId value) const {
  const auto found = foreseen_.find(value);
  if (found == foreseen_.end() || !found->second.unread.empty()) return std::nullopt;
  if (TypeOf(value) != ir::kI32 && TypeOf(value) != ir::kBool) return std::nullopt;
  return static_cast<int32_t>(found->second.bits);
}

std::optional<Foresight> Coder::Foresee(ValueId value) const {
  const auto found = foreseen_.find(value);
  return found == foreseen_.end() ? std::nullopt : std::optional(found->second);
}

ValueId Coder::Assume(ValueId value, Foresight foresight) {
  if (foresight.unread.empty()) return Fixed(TypeOf(value), foresight.bits);
  foreseen_[value] = std::move(foresight);
  return value;
}

ValueId Coder::Fixed(ir::Type type, int64_t bits) {
  const auto [entry, fresh] = constants_.try_emplace({type, bits});
  if (!fresh) return entry->second;
  // In the entry block, where it serves the whole function.
  const ir::BlockId here = block();
  MoveTo(ir::kEntryBlock);
  entry->second = Constant(type, bits);
  MoveTo(here);
  foreseen_[entry->second] = {bits};
  return entry->second;
}

std::optional<Foresight> Coder::Evaluate(Op op, ir::Type type, const ir::Operands& operands,
                                         int64_t immediate) const {
  if (operands.empty()) return std::nullopt;
  const auto either_is = [&](int32_t value) {
    return Known(operands.front()) == value || Known(operands.back()) == value;
  };
  if (op == Op::kAnd && either_is(0)) return Foresight{0};
  if (op == Op::kOr && type == ir::kBool && either_is(1)) return Foresight{1};
  Foresight result;
  std::vector<int64_t> bits;
  for (const ValueId operand : operands) {
    std::optional<Foresight> foresight = Foresee(operand);
    if (!foresight) return std::nullopt;
    bits.push_back(foresight->bits);
    result.unread.merge(foresight->unread);
  }
  const std::optional<int64_t> value =
      passes::Evaluate(op, immediate, TypeOf(operands[0]).kind, type.kind, bits);
  if (!value) return std::nullopt;
  result.bits = *value;
  return result;
}

ValueId Coder::Fold(Op op, ir::Type type, ir::Operands operands, int64_t immediate) {
  if (op == Op::kConstant) return Fixed(type, immediate);
  if (op == Op::kSelect && Known(operands[0])) return operands[Known(operands[0]) == 1 ? 1 : 2];
  std::optional<Foresight> foresight = Evaluate(op, type, operands, immediate);
  if (foresight && foresight->unread.empty()) return Fixed(type, foresight->bits);
  const ValueId value = Make(op, type, std::move(operands), immediate);
  return foresight ? Assume(value, std::move(*foresight)) : value;
}

Datum Coder::Placeholder(ir::Type type) {
  return type == ir::kRef ? Datum::Nothing() : Wrap(Constant(type, 0));
}

ValueId Coder::ItemNumber(ir::Type type) {
  const auto ask = [&](Op op, int dimension) {
    return Make(Op::kConvert, type, {Make(op, ir::kI32, {}, dimension)});
  };
  ValueId number = ask(Op::kGlobalId, 2);
  for (const int dimension : {1, 0}) {
    const ValueId before = Binary(Op::kMul, number, ask(Op::kGlobalSize, dimension));
    number = Binary(Op::kAdd, before, ask(Op::kGlobalId, dimension));
  }
  return number;
}

ValueId Coder::TagOf(const Datum& reference) {
  if (reference.CaseCount() > 1) return reference.value;
  return Int(reference.objects.empty() ? 0 : static_cast<int32_t>(reference.objects[0].tag));
}

ValueId Coder::HasTag(const Datum& reference, Tag tag) {
  const bool may =
      tag == Tag::kNull ? reference.nullable : std::ranges::count(reference.objects, tag, &Object::tag) > 0;
  if (!may || reference.CaseCount() == 1) return Bool(may);
  return Compare(Op::kEq, reference.value, Int(static_cast<int32_t>(tag)));
}

void Coder::Flatten(const Datum& datum, const Datum& type, std::vector<ValueId>& values) {
  if (!type.is_reference) return values.push_back(datum.value);
  if (type.CaseCount() > 1) values.push_back(TagOf(datum));
  for (const Object& wanted : type.objects) {
    const auto given = std::ranges::find(datum.objects, wanted.tag, &Object::tag);
    if (given != datum.objects.end()) {
      for (size_t i = 0; i < wanted.fields.size(); ++i) Flatten(given->fields[i], wanted.fields[i], values);
    } else {
      Data absent = wanted.fields;
      for (const Datum* part : PartsOf(absent)) values.push_back(Constant(part->type, 0));
    }
  }
}

std::vector<ValueId> Coder::Flatten(const Data& data, const Data& types) {
  std::vector<ValueId> values;
  for (size_t i = 0; i < types.size(); ++i) Flatten(data.at(i), types[i], values);
  return values;
}

Data Coder::AddParameters(ir::BlockId block, Data types) {
  for (Datum* part : PartsOf(types)) part->value = AddParameter(block, part->type);
  return types;
}

Datum Coder::If(ValueId condition, ir::Type result, const std::function<Datum()>& then,
                const std::function<Datum()>& otherwise) {
  if (IsDead()) return Placeholder(result);
  if (const auto known = Known(condition)) return *known != 0 ? then() : otherwise();
  const ir::BlockId holds = AddBlock();
  const ir::BlockId fails = AddBlock();
  Branch(condition, {holds}, {fails});
  Join join;
  MoveTo(holds);
  join.Arrive(*this, {then()});
  MoveTo(fails);
  join.Arrive(*this, {otherwise()});
  Data joined = join.Close(*this);
  return joined.empty() ? Placeholder(result) : std::move(joined[0]);
}

Datum Coder::Cases(const Datum& reference, ir::Type result,
                   const std::function<Datum(const Object&)>& visit) {
  if (reference.objects.empty()) DeadEnd();
  if (IsDead()) return Placeholder(result);
  if (reference.objects.size() == 1) return visit(reference.objects[0]);
  Join join;
  for (const Object& object : reference.objects) {
    const bool is_last = &object == &reference.objects.back();
    const ir::BlockId rest = is_last ? kNo<ir::BlockId> : AddBlock();
    if (!is_last) {
      const ir::BlockId matched = AddBlock();
      Branch(HasTag(reference, object.tag), {matched}, {rest});
      MoveTo(matched);
    }
    join.Arrive(*this, {visit(object)});
    if (!is_last) MoveTo(rest);
  }
  Data joined = join.Close(*this);
  return joined.empty() ? Placeholder(result) : std::move(joined[0]);
}

void Coder::Repeat(ValueId count, const std::function<void(ValueId)>& body) {
  // Constant indices let a small private array live in registers.
  constexpr int32_t kLongestUnrolled = 16;
  if (IsDead()) return;
  if (const auto known = Known(count); known && *known <= kLongestUnrolled) {
    for (int32_t i = 0; i < *known; ++i) body(Int(i));
    return;
  }
  const ir::BlockId header = AddBlock();
  const ir::BlockId inside = AddBlock();
  const ir::BlockId done = AddBlock();
  const ValueId index = AddParameter(header, ir::kI32);
  Jump(header, {Int(0)});
  MoveTo(header);
  Branch(Compare(Op::kLt, index, count), {inside}, {done});
  MoveTo(inside);
  body(index);
  if (!IsDead()) Jump(header, {Binary(Op::kAdd, index, Int(1))});
  MoveTo(done);
}

void Join::Arrive(Coder& code, Data data) {
  if (code.IsDead()) return;
  arrivals_.push_back({code.block(), std::move(data)});
  code.Detach();
}

void Join::Cover(Data& types) const {
  for (const Arrival& arrival : arrivals_) Widen(types, arrival.data);
}

void Join::JumpTo(Coder& code, ir::BlockId block, const Data& types) {
  for (const Arrival& arrival : std::exchange(arrivals_, {})) {
    code.MoveTo(arrival.from);
    code.Jump(block, code.Flatten(arrival.data, types));
  }
}

Data Join::Close(Coder& code) {
  if (arrivals_.empty()) {
    code.Detach();
    return {};
  }
  if (arrivals_.size() == 1) {
    code.MoveTo(arrivals_[0].from);
    return std::move(std::exchange(arrivals_, {})[0].data);
  }
  Data types;
  Cover(types);
  const ir::BlockId block = code.AddBlock();
  JumpTo(code, block, types);
  code.MoveTo(block);
  return code.AddParameters(block, std::move(types));
}

}  // namespace kernlift::lower
