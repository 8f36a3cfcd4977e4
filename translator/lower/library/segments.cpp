#include "translator/lower/library/segments.h"

#include <algorithm>

#include "translator/lower/calls/calls.h"
#include "translator/lower/heap/arrays.h"
#include "translator/lower/heap/objects.h"
#include "translator/lower/heap/raw_memory.h"
#include "translator/lower/heap/throwing.h"
#include "translator/lower/heap/views.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using ir::Op;
using ir::ValueId;

namespace {

constexpr const char* kSegmentClass = "jdk/internal/foreign/AbstractMemorySegmentImpl";
constexpr const char* kLayoutClass = "jdk/internal/foreign/layout/ValueLayouts$AbstractValueLayout";
constexpr const char* kCopyDescriptor =
    "(Ljava/lang/foreign/MemorySegment;JLjava/lang/foreign/MemorySegment;JJ)V";
constexpr const char* kOrderDescriptor = "Ljava/nio/ByteOrder;";

/// As `lift::Throwing`, with a long for each `{}`.
ExceptionRecipe ThrowingWithLongs(std::string_view simple_name, std::string_view message, int values) {
  ExceptionRecipe recipe = lift::Throwing(simple_name, message, values);
  for (TextPiece& piece : recipe.arguments[0].pieces) {
    if (piece.type) piece.type = Primitive::kLong;
  }
  return recipe;
}

/// What an access needs of a `ValueLayout`.
struct ValueLayout {
  Primitive type = Primitive::kByte;
  ValueId alignment{};
  ValueId is_big_endian{};
};

ValueLayout ReadLayout(Scope& scope, const Datum& layout, Primitive type) {
  RequireNotNull(scope, layout, "the layout is null");
  const auto field = [&](const char* name, const char* descriptor) {
    return GetField(scope, layout, scope.classes.ResolveField({kLayoutClass, name, descriptor}));
  };
  ValueLayout read{type, field("byteAlignment", "J").value, scope.code.Bool(false)};
  if (SizeOf(type) > 1) {
    const Datum big =
        GetStatic(scope, scope.classes.ResolveField({"java/nio/ByteOrder", "BIG_ENDIAN", kOrderDescriptor}));
    read.is_big_endian = Same(scope, field("order", kOrderDescriptor), big);
  }
  return read;
}

/// A part of one of the host's segments, or all of it. A slice that the kernel has made is a value of the
/// same class, whose fields are these: the host's segment, an offset into it, a length, and whether it is
/// read-only.
class Segment {
 public:
  Segment(Scope& scope, const Object& segment)
      : scope_(scope), code_(scope.code), class_name_(scope.SortOf(segment).class_name) {
    if (scope.SortOf(segment).kind == Sort::Kind::kHost) {
      parts_ = {Datum::Of(segment), code_.Wrap(Long(0))};
      parts_.push_back(FieldOf(segment, "length", "J"));
      parts_.push_back(FieldOf(segment, "readOnly", "Z"));
    } else if (scope.SortOf(segment).kind == Sort::Kind::kSlice) {
      parts_ = segment.fields;
    } else {
      throw Refusal(codes::kHostOnlyCall, "the segment was not made from one of the host's",
                    "Make the segment before the launch, and take slices of it in the kernel.");
    }
  }

  const Datum& length() const { return parts_[kLength]; }
  const Datum& is_read_only() const { return parts_[kReadOnly]; }

  /// `get` and `set`, or with `is_index` their forms for elements.
  Datum Transfer(const ValueLayout& layout, ValueId position, bool is_index, const Datum* stored) {
    const auto size = static_cast<int>(SizeOf(layout.type));
    if (is_index) {
      Require(scope_, code_.Compare(Op::kLe, layout.alignment, Long(size)),
              scope_.tables.Intern(
                  lift::Throwing("IllegalArgumentException", "Layout alignment greater than its size")));
    }
    if (stored != nullptr) RequireWritable();
    const RawAddress::Term term{position, is_index ? size : 1};
    RequireWithin(BytesOf(term), Long(size));
    return Access(layout, term, stored);
  }

  void Fill(const Datum& value) {
    RequireWritable();
    ForEachByte(length().value, [&](ValueId offset) { AccessByte(offset, &value); });
  }

  /// As `MemorySegment.copy`, where the two may overlap.
  void CopyTo(ValueId from, Segment& target, ValueId to, ValueId bytes) {
    RequireWithin(from, bytes);
    target.RequireWritable();
    target.RequireWithin(to, bytes);
    const ValueId backwards = code_.Compare(Op::kLt, code_.Binary(Op::kAdd, Address().value, from),
                                            code_.Binary(Op::kAdd, target.Address().value, to));
    ForEachByte(bytes, [&](ValueId step) {
      const ValueId from_end = code_.Binary(Op::kSub, code_.Binary(Op::kSub, bytes, Long(1)), step);
      const ValueId offset = code_.Fold(Op::kSelect, ir::kI64, {backwards, from_end, step});
      const Datum value = AccessByte(code_.Binary(Op::kAdd, from, offset), nullptr);
      target.AccessByte(code_.Binary(Op::kAdd, to, offset), &value);
    });
  }

  Datum Slice(ValueId offset, std::optional<ValueId> size) {
    RequireWithin(offset, size.value_or(Long(0)));
    parts_[kOffset].value = code_.Binary(Op::kAdd, parts_[kOffset].value, offset);
    parts_[kLength].value = size ? *size : code_.Binary(Op::kSub, length().value, offset);
    return scope_.Make({Sort::Kind::kSlice, class_name_}, parts_);
  }

  Datum ReadOnly() {
    parts_[kReadOnly].value = code_.Int(1);
    return scope_.Make({Sort::Kind::kSlice, class_name_}, parts_);
  }

  Datum Address() const {
    return scope_.Cases(parts_[kRoot], ir::kI64, [&](const Object& root) {
      return code_.Wrap(code_.Binary(Op::kAdd, Call(root, "address"), parts_[kOffset].value));
    });
  }

 private:
  enum Part : uint8_t { kRoot, kOffset, kLength, kReadOnly };

  ValueId Long(int64_t value) const { return code_.Fixed(ir::kI64, value); }
  ValueId BytesOf(RawAddress::Term term) const {
    return code_.Binary(Op::kMul, term.value, Long(term.scale));
  }
  Datum FieldOf(const Object& root, const char* name, const char* descriptor) const {
    return GetField(scope_, Datum::Of(root), scope_.classes.ResolveField({class_name_, name, descriptor}));
  }
  ValueId Call(const Object& root, const char* method) const {
    return CallVirtual(scope_, {class_name_, method, "()J"}, {Datum::Of(root)}).value;
  }
  std::optional<int64_t> Known(ValueId value) const {
    const std::optional<Foresight> known = code_.Foresee(value);
    return known && known->unread.empty() ? std::optional(known->bits) : std::nullopt;
  }

  void ForEachByte(ValueId count, const std::function<void(ValueId)>& body) {
    if (code_.IsDead()) return;
    const ir::BlockId header = code_.AddBlock();
    const ir::BlockId inside = code_.AddBlock();
    const ir::BlockId done = code_.AddBlock();
    const ValueId offset = code_.AddParameter(header, ir::kI64);
    code_.Jump(header, {Long(0)});
    code_.MoveTo(header);
    code_.Branch(code_.Compare(Op::kLt, offset, count), {inside}, {done});
    code_.MoveTo(inside);
    body(offset);
    if (!code_.IsDead()) code_.Jump(header, {code_.Binary(Op::kAdd, offset, Long(1))});
    code_.MoveTo(done);
  }

  Datum AccessByte(ValueId offset, const Datum* stored) {
    return Access({Primitive::kByte, Long(1), code_.Bool(false)}, {offset}, stored);
  }

  void RequireWritable() {
    Require(scope_, code_.Compare(Op::kEq, is_read_only().value, code_.Int(0)),
            scope_.tables.Intern(
                lift::Throwing("IllegalArgumentException", "Attempt to write a read-only segment")));
  }

  void RequireWithin(ValueId offset, ValueId size) {
    const ValueId room = code_.Binary(Op::kAdd, code_.Binary(Op::kSub, length().value, size), Long(1));
    const ValueId fits = code_.Compare(Op::kBelow, offset, code_.Binary(Op::kMax, room, Long(0)));
    const ExceptionRecipe recipe =
        ThrowingWithLongs("IndexOutOfBoundsException",
                          "Out of bound access on segment of {} bytes; new offset = {}; new length = {}", 3);
    Require(scope_, code_.Binary(Op::kAnd, code_.Compare(Op::kLe, Long(0), size), fits),
            scope_.tables.Intern(recipe), {length().value, offset, size});
  }

  /// `address` is the segment's, or anything with the same low bits.
  void RequireAligned(const ValueLayout& layout, ValueId address, RawAddress::Term term) {
    const std::optional<int64_t> alignment = Known(layout.alignment);
    if (alignment == 1) return;
    const ValueId offset = BytesOf(term);
    const bool is_offset_aligned =
        alignment && *alignment <= std::max(term.scale, KnownAlignment(code_, term.value));
    const ValueId low_bits =
        code_.Binary(Op::kAnd, is_offset_aligned ? address : code_.Binary(Op::kAdd, address, offset),
                     code_.Binary(Op::kSub, layout.alignment, Long(1)));
    RequireAlignment(code_.Compare(Op::kEq, low_bits, Long(0)), layout, offset);
  }

  void RequireAlignment(ValueId holds, const ValueLayout& layout, ValueId offset) {
    const ExceptionRecipe recipe = ThrowingWithLongs(
        "IllegalArgumentException", "Target offset {} is incompatible with alignment constraint {}", 2);
    Require(scope_, holds, scope_.tables.Intern(recipe), {offset, layout.alignment});
  }

  Datum Access(const ValueLayout& layout, RawAddress::Term term, const Datum* stored) {
    return scope_.Cases(
        parts_[kRoot], stored != nullptr ? ir::kRef : ir::TypeOf(layout.type), [&](const Object& root) {
          RawAddress address{.terms = {term, {parts_[kOffset].value}}, .is_big_endian = layout.is_big_endian};
          const auto use = [&](const Object& memory) {
            address.memory = memory;
            if (stored == nullptr) return LoadRaw(scope_, address, layout.type);
            StoreRaw(scope_, address, layout.type, stored->value);
            return Datum::Nothing();
          };
          if (class_name_.find("Heap") == std::string::npos) {
            LocateInRegion(root, layout, address);
            return use(root);
          }
          LocateInArray(root, layout, address);
          return scope_.Cases(ArraysOf(scope_, FieldOf(root, "base", "Ljava/lang/Object;"), ""),
                              stored != nullptr ? ir::kRef : ir::TypeOf(layout.type), use);
        });
  }

  /// An array is aligned only for its own elements.
  void LocateInArray(const Object& root, const ValueLayout& layout, RawAddress& address) {
    const RawAddress::Term term = address.terms[0];
    const ValueId start = Call(root, "address");
    RequireAlignment(code_.Compare(Op::kLe, layout.alignment, Call(root, "maxAlignMask")), layout,
                     BytesOf(term));
    RequireAligned(layout, code_.Binary(Op::kAdd, start, parts_[kOffset].value), term);
    address.terms.push_back({start});
    address.alignment =
        static_cast<int>(std::min<int64_t>(Known(layout.alignment).value_or(1), Arrangement::kWidestAccess));
  }

  /// The shape mostly tells the low bits of the real address. Where it does not, the kernel is given that.
  void LocateInRegion(const Object& root, const ValueLayout& layout, RawAddress& address) {
    const RawAddress::Term term = address.terms[0];
    const ValueId start = ViewStart(scope_, root);
    const int64_t alignment = Known(layout.alignment).value_or(INT64_MAX);
    std::optional<int> skew;
    if (alignment <= Arrangement::kWidestAccess)
      skew = scope_.knowledge.regions.TestAlignment(scope_.SortOf(root).node, static_cast<int>(alignment));
    const bool is_aligned_in_region = skew.value_or(1) % alignment == 0;
    const ValueId real = skew ? code_.Binary(Op::kAdd, start, Long(skew.value_or(0))) : Call(root, "address");
    RequireAligned(layout, code_.Binary(Op::kAdd, real, parts_[kOffset].value), term);
    RequireOpenArena(scope_, root);
    address.terms.push_back({start});
    // The region's elements divide the start of each of the host's views.
    address.alignment = std::min(std::max(term.scale, KnownAlignment(code_, term.value)),
                                 KnownAlignment(code_, parts_[kOffset].value));
    if (is_aligned_in_region) address.alignment = std::max(address.alignment, static_cast<int>(alignment));
  }

  Scope& scope_;
  Coder& code_;
  const std::string& class_name_;
  Data parts_;
};

std::optional<Datum> CallAccessor(Scope& scope, Segment& segment, const classfile::Method& called,
                                  const Data& arguments) {
  const bool is_index = called.name.ends_with("AtIndex");
  const bool is_set = called.name == (is_index ? "setAtIndex" : "set");
  if (!is_set && called.name != (is_index ? "getAtIndex" : "get")) return std::nullopt;
  const auto [parameters, result] = classfile::ParseSignature(called.descriptor);
  const char letter = (is_set ? parameters.back() : result)[0];
  if (!IsPrimitiveLetter(letter)) return std::nullopt;
  const bool is_boolean = PrimitiveOf(letter) == Primitive::kBoolean;
  const ValueLayout layout =
      ReadLayout(scope, arguments[1], is_boolean ? Primitive::kByte : PrimitiveOf(letter));
  const Datum value =
      segment.Transfer(layout, arguments[2].value, is_index, is_set ? &arguments[3] : nullptr);
  return is_boolean && !is_set
             ? scope.code.Boolean(scope.code.Compare(Op::kNe, value.value, scope.code.Int(0)))
             : value;
}

Datum CopySegment(Scope& scope, const Data& arguments) {
  RequireNotNull(scope, arguments[0], "the source segment is null");
  RequireNotNull(scope, arguments[2], "the target segment is null");
  return scope.Cases(arguments[0], ir::kRef, [&](const Object& from) {
    return scope.Cases(arguments[2], ir::kRef, [&](const Object& to) {
      Segment target(scope, to);
      Segment(scope, from).CopyTo(arguments[1].value, target, arguments[3].value, arguments[4].value);
      return Datum::Nothing();
    });
  });
}

}  // namespace

std::optional<Datum> CallSegmentMethod(Scope& scope, classfile::ResolvedMethod method,
                                       const Data& arguments) {
  const classfile::Method& called = *method.method;
  const std::string& name = called.name;
  if (name == "copy" && called.descriptor == kCopyDescriptor) return CopySegment(scope, arguments);
  if (called.Is(classfile::kStatic)) return std::nullopt;
  const Object& receiver = arguments[0].objects.at(0);
  const Sort& sort = scope.SortOf(receiver);
  if (!scope.classes.IsSubtype(sort.class_name, kSegmentClass)) return std::nullopt;
  if (name == "copyFrom" || name == "isNative" || name == "isMapped" || name == "maxAlignMask" ||
      (name == "address" && sort.kind == Sort::Kind::kHost))
    return std::nullopt;
  Segment segment(scope, receiver);
  if (auto result = CallAccessor(scope, segment, called, arguments)) return result;
  if (name == "fill") {
    segment.Fill(arguments[1]);
    return arguments[0];
  }
  if (name == "byteSize") return segment.length();
  if (name == "isReadOnly") return segment.is_read_only();
  if (name == "address") return segment.Address();
  if (name == "asReadOnly") return segment.ReadOnly();
  if (name == "asSlice" && called.descriptor.starts_with("(J)"))
    return segment.Slice(arguments[1].value, std::nullopt);
  if (name == "asSlice" && called.descriptor.starts_with("(JJ)"))
    return segment.Slice(arguments[1].value, arguments[2].value);
  throw Refusal(codes::kHostOnlyCall,
                "a device can only get and set a segment's primitives, and fill, copy and slice it",
                "Make this call before or after the launch, or write it as a loop over get() and set().");
}

}  // namespace kernlift::lower
