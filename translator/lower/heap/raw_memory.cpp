#include "translator/lower/heap/raw_memory.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "translator/lower/heap/arrays.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

constexpr int kByteBits = 8;
/// Each is an argument of the kernel, and devices take about twice as many.
constexpr int64_t kMostBanks = 64;

int BytesIn(Primitive type) { return static_cast<int>(SizeOf(type)); }
int Log2Of(int power) { return std::countr_zero(static_cast<unsigned>(power)); }
ir::Type BitsTypeOf(Primitive type) { return ir::TypeOf(IntegerOfSize(SizeOf(type))); }

/// The integer arithmetic that takes values apart and puts them together.
class BitCoder {
 public:
  explicit BitCoder(Coder& code) : code_(code) {}

  ValueId Convert(ValueId value, ir::Type type) const {
    return code_.TypeOf(value) == type ? value : code_.Fold(Op::kConvert, type, {value});
  }
  ValueId Reinterpret(ValueId value, ir::Type type) const {
    return code_.TypeOf(value) == type ? value : code_.Fold(Op::kBitcast, type, {value});
  }
  ValueId With(Op op, ValueId value, int64_t constant) const {
    return code_.Binary(op, value, code_.Fixed(code_.TypeOf(value), constant));
  }
  ValueId Shift(Op op, ValueId value, int bits) const {
    return bits == 0 ? value : code_.Binary(op, value, code_.Int(bits));
  }
  /// Joins parts of `size` bytes each, the least significant first. Bits above the last may be anything.
  ValueId Join(const std::vector<ValueId>& parts, int size, ir::Type type) const {
    ValueId joined = Convert(parts.back(), type);
    for (size_t part = parts.size() - 1; part-- > 0;) {
      const ValueId low = With(Op::kAnd, Convert(parts[part], type), (int64_t{1} << (size * kByteBits)) - 1);
      joined = code_.Binary(Op::kOr, Shift(Op::kShl, joined, size * kByteBits), low);
    }
    return joined;
  }
  /// Reverses the low `size` bytes where `condition` holds.
  ValueId SwapIf(ValueId condition, ValueId bits, int size) const {
    if (size == 1 || code_.Known(condition) == 0) return bits;
    std::vector<ValueId> bytes;
    for (int byte = size; byte-- > 0;) bytes.push_back(Shift(Op::kUshr, bits, byte * kByteBits));
    const ir::Type type = code_.TypeOf(bits);
    return code_.Fold(Op::kSelect, type, {condition, Join(bytes, 1, type), bits});
  }

 private:
  Coder& code_;
};

/// One access, in terms of the elements that its memory has on the device.
class RawAccess : private BitCoder {
 public:
  RawAccess(Scope& scope, const RawAddress& address, Primitive type)
      : BitCoder(scope.code),
        scope_(scope),
        address_(address),
        sort_(scope.SortOf(address.memory)),
        type_(type),
        size_(BytesIn(type)),
        keeps_order_(size_ == 1 || scope.code.Known(address.is_big_endian) == 0),
        element_(ChooseElement()),
        banks_(IsArray() ? 1 : scope.knowledge.regions.RegionOf(sort_.node).banks) {
    if (banks_ <= kMostBanks) return;
    throw Refusal(codes::kTooLarge,
                  Format("{} has more than 2^36 elements of the type {}", scope.graph.NameOf(sort_.node),
                         NameOf(element_)),
                  "Give each launch a slice of it, from asSlice().");
  }

  ValueId Get() {
    if (IsOneElement()) return GetElementAt(IndexOf(size_));
    std::vector<ValueId> parts;
    const int step = SplitsElements() ? 1 : BytesIn(element_);
    const ValueId first = IndexOf(step);
    for (int part = 0; part < size_ / step; ++part) {
      const ValueId index = With(Op::kAdd, first, part);
      parts.push_back(SplitsElements() ? GetByteAt(index) : GetBitsAt(index));
    }
    const ValueId bits = SwapIf(address_.is_big_endian, Join(parts, step, BitsTypeOf(type_)), size_);
    return size_ < 4 ? scope_.code.Fold(Op::kNarrow, ir::kI32, {bits}, static_cast<int64_t>(type_))
                     : Reinterpret(bits, ir::TypeOf(type_));
  }

  void Put(ValueId value) {
    if (IsOneElement()) return PutElementAt(IndexOf(size_), value);
    if (SplitsElements()) {
      throw Refusal(
          codes::kUnsupportedConstruct,
          Format("it may store to a part of an element of its {}[], which work items would race for",
                 NameOf(element_)),
          "Store whole elements at aligned offsets, or use a byte[] or native memory.");
    }
    const int step = BytesIn(element_);
    const ValueId bits = SwapIf(address_.is_big_endian, Reinterpret(value, BitsTypeOf(type_)), size_);
    const ValueId first = IndexOf(step);
    for (int part = 0; part < size_ / step; ++part) {
      const ValueId piece = Convert(Shift(Op::kUshr, bits, part * step * kByteBits), BitsTypeOf(element_));
      PutElementAt(With(Op::kAdd, first, part), Reinterpret(piece, ir::TypeOf(element_)));
    }
  }

 private:
  bool IsArray() const { return sort_.class_name.starts_with('['); }
  /// Whether the plan chooses the elements. Any other array has its own.
  bool IsPlanned() const {
    return !IsArray() ||
           (sort_.kind == Sort::Kind::kHost && sort_.class_name == "[B" &&
            !scope_.graph[sort_.node].is_table && !scope_.knowledge.local_arrays.contains(sort_.node));
  }
  bool SplitsElements() const { return BytesIn(element_) > std::min(size_, address_.alignment); }
  bool IsOneElement() const { return element_ == type_ && keeps_order_ && !SplitsElements(); }

  Primitive ChooseElement() const {
    if (!IsPlanned()) return PrimitiveOf(sort_.class_name[1]);
    const bool is_plain = keeps_order_ && address_.alignment >= size_;
    return scope_.knowledge.regions.Access(
        sort_.node, is_plain ? type_ : IntegerOfSize(std::min(size_, address_.alignment)));
  }

  /// The offset in units of `step` bytes. An int wraps on the way, but the result is in bounds and so exact.
  ValueId IndexOf(int step) const {
    Coder& code = scope_.code;
    const ir::Type type = banks_ > 1 || SplitsElements() ? ir::kI64 : ir::kI32;
    const bool has_long_rest = std::ranges::any_of(address_.terms, [&](const RawAddress::Term& term) {
      return term.scale < step && (term.scale > 1 || code.TypeOf(term.value) == ir::kI64) &&
             code.Foresee(term.value).value_or(Foresight{1}).bits != 0;
    });
    const ir::Type rest_type = has_long_rest ? ir::kI64 : type;
    ValueId whole = code.Fixed(type, 0);
    ValueId rest = code.Fixed(rest_type, 0);
    for (const auto& [value, scale] : address_.terms) {
      if (scale >= step) {
        whole = code.Binary(Op::kAdd, whole, With(Op::kMul, Convert(value, type), scale / step));
      } else {
        rest = code.Binary(Op::kAdd, rest, With(Op::kMul, Convert(value, rest_type), scale));
      }
    }
    return code.Binary(Op::kAdd, whole, Convert(Shift(Op::kShr, rest, Log2Of(step)), type));
  }

  /// Calls `use` with the place of an element, in whichever of the banks from `first` up to `end` has it.
  Datum InBank(ValueId index, int64_t first, int64_t end, ir::Type result,
               const std::function<Datum(Place)>& use) const {
    Coder& code = scope_.code;
    if (end - first == 1)
      return use(PlaceOf(Convert(With(Op::kSub, index, first * kBankLength), ir::kI32), first));
    const int64_t middle = (first + end) / 2;
    return code.If(
        code.Compare(Op::kLt, index, code.Fixed(ir::kI64, middle * kBankLength)), result,
        [&] { return InBank(index, first, middle, result, use); },
        [&] { return InBank(index, middle, end, result, use); });
  }

  Place PlaceOf(ValueId index, int64_t bank) const {
    if (!IsPlanned()) return ElementPlace(scope_, address_.memory, index);
    if (IsArray()) return {HostElements(scope_, sort_.node, element_), index};
    const NodeId first = scope_.knowledge.regions.RegionOf(sort_.node).views.front();
    const ir::Memory memory{.name = scope_.graph.NameOf(first) + (banks_ > 1 ? Format(" bank {}", bank) : ""),
                            .element = element_,
                            .location = scope_.code.location()};
    return {scope_.round.storage.BufferFor({.kind = BufferSource::Kind::kRegion, .node = first, .bank = bank},
                                           memory),
            index};
  }

  ValueId GetElementAt(ValueId index) const {
    if (sort_.kind == Sort::Kind::kCharacters)
      return GetElement(scope_, address_.memory, Convert(index, ir::kI32)).value;
    return InBank(index, 0, banks_, ir::TypeOf(element_), [&](Place place) { return Load(scope_, place); })
        .value;
  }
  ValueId GetBitsAt(ValueId index) const { return Reinterpret(GetElementAt(index), BitsTypeOf(element_)); }
  ValueId GetByteAt(ValueId offset) const {
    const ValueId bits = GetBitsAt(Shift(Op::kShr, offset, Log2Of(BytesIn(element_))));
    const ValueId byte = With(Op::kAnd, Convert(offset, ir::kI32), BytesIn(element_) - 1);
    return scope_.code.Binary(Op::kUshr, bits, With(Op::kMul, byte, kByteBits));
  }

  void PutElementAt(ValueId index, ValueId value) const {
    if (sort_.kind == Sort::Kind::kCharacters) return NeedOwnCharacters(scope_, sort_);
    InBank(index, 0, banks_, ir::kRef, [&](Place place) {
      scope_.code.Do(Op::kStore, {place.index, value}, place.memory);
      return Datum::Nothing();
    });
  }

  Scope& scope_;
  const RawAddress& address_;
  const Sort& sort_;
  const Primitive type_;
  const int size_;
  const bool keeps_order_;
  const Primitive element_;
  const int64_t banks_;
};

/// Values are mostly used soon after they are made.
const ir::Instruction* FindDefinition(Coder& code, ValueId value) {
  for (const ir::Block& block : std::views::reverse(code.function().blocks)) {
    for (const ir::Instruction& instruction : std::views::reverse(block.instructions)) {
      if (instruction.results.size() == 1 && instruction.result() == value) return &instruction;
    }
  }
  return nullptr;
}

int AlignmentWithin(Coder& code, ValueId value, int depth) {
  constexpr int kMost = Arrangement::kWidestAccess;
  if (const auto known = code.Foresee(value); known && known->unread.empty())
    return std::gcd(static_cast<int>(known->bits % kMost), kMost);
  const ir::Instruction* made = depth > 0 ? FindDefinition(code, value) : nullptr;
  if (made == nullptr) return 1;
  const auto operand = [&](size_t which) { return AlignmentWithin(code, made->operands[which], depth - 1); };
  switch (made->op) {
    case Op::kAdd:
    case Op::kSub: return std::min(operand(0), operand(1));
    case Op::kMul: return std::min(operand(0) * operand(1), kMost);
    case Op::kAnd: return std::max(operand(0), operand(1));
    case Op::kShl: {
      constexpr int kCountMask = 31;
      const int count = std::min(code.Known(made->operands[1]).value_or(0) & kCountMask, Log2Of(kMost));
      return std::min(operand(0) << count, kMost);
    }
    case Op::kConvert: return code.TypeOf(made->operands[0]).IsInteger() ? operand(0) : 1;
    default: return 1;
  }
}

}  // namespace

Datum LoadRaw(Scope& scope, const RawAddress& address, Primitive type) {
  if (scope.code.IsDead()) return scope.code.Placeholder(ir::TypeOf(type));
  return scope.code.Wrap(RawAccess(scope, address, type).Get());
}

void StoreRaw(Scope& scope, const RawAddress& address, Primitive type, ValueId value) {
  if (!scope.code.IsDead()) RawAccess(scope, address, type).Put(value);
}

int KnownAlignment(Coder& code, ValueId value) {
  constexpr int kDepth = 5;
  return AlignmentWithin(code, value, kDepth);
}

}  // namespace kernlift::lower
