#include "translator/lower/library/nio_buffers.h"

#include <algorithm>
#include <array>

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

constexpr const char* kBufferClass = "java/nio/Buffer";

ExceptionRecipe WithoutMessage(std::string class_name) { return {std::move(class_name), "()V"}; }

/// One of the JDK's buffers, which the host or the kernel has made. Its class tells where its memory is:
/// `HeapFloatBuffer` has an array, `ByteBufferAsFloatBufferL` a heap buffer of bytes, and
/// `DirectFloatBufferU` an address.
class NioBuffer {
 public:
  NioBuffer(Scope& scope, const Object& buffer)
      : scope_(scope), code_(scope.code), buffer_(buffer), class_name_(scope.SortOf(buffer).class_name) {}

  bool HasKnownMemory() const { return Is("Heap") || Is("ByteBufferAs") || Is("Direct"); }
  bool IsDirect() const { return Is("Direct"); }

  /// `get` or `put` of one value, at the index or else at the position.
  Datum Transfer(Primitive type, std::optional<ValueId> index, const Datum* stored) {
    if (stored != nullptr) RequireWritable();
    const int count = static_cast<int>(SizeOf(type) / SizeOf(Element()));
    if (index) {
      const ValueId limit = Field("limit", "I");
      const ValueId bound =
          count == 1
              ? limit
              : code_.Binary(Op::kMax, code_.Binary(Op::kSub, limit, code_.Int(count - 1)), code_.Int(0));
      Require(scope_, code_.Compare(Op::kBelow, *index, bound),
              scope_.tables.Intern(WithoutMessage("java/lang/IndexOutOfBoundsException")));
    } else {
      index = Advance(code_.Int(count), stored != nullptr);
    }
    return Access(type, *index, stored);
  }

  /// `get` or `put` of a part of an array, which the last three arguments give.
  void TransferArray(const Data& arguments, bool is_put) {
    const Datum& array = arguments[arguments.size() - 3];
    const Datum& offset = arguments[arguments.size() - 2];
    const Datum& length = arguments.back();
    const bool is_absolute = arguments.size() == 5;
    if (is_put) RequireWritable();
    if (is_absolute) RequireRange(arguments[1], length, Field("limit", "I"));
    RequireNotNull(scope_, array, "the array is null");
    scope_.Cases(array, ir::kRef, [&](const Object& elements) {
      RequireRange(offset, length, LengthOf(scope_, elements));
      const ValueId first = is_absolute ? arguments[1].value : Advance(length.value, is_put);
      code_.Repeat(length.value, [&](ValueId step) {
        // The array may be the buffer's own.
        if (Is("Heap")) {
          const ValueId start = code_.Binary(Op::kAdd, first, Field("offset", "I"));
          const ValueId backwards = is_put ? code_.Compare(Op::kLt, offset.value, start)
                                           : code_.Compare(Op::kLt, start, offset.value);
          const ValueId last = code_.Binary(Op::kSub, length.value, code_.Int(1));
          step = code_.Select(backwards, code_.Binary(Op::kSub, last, step), step);
        }
        const ValueId here = code_.Binary(Op::kAdd, first, step);
        const ValueId there = code_.Binary(Op::kAdd, offset.value, step);
        if (!is_put) return PutElement(scope_, elements, there, Access(Element(), here, nullptr));
        const Datum value = GetElement(scope_, elements, there);
        Access(Element(), here, &value);
      });
      return Datum::Nothing();
    });
  }

 private:
  using Use = std::function<Datum(const RawAddress&)>;

  bool Is(std::string_view kind) const { return class_name_.starts_with(Format("java/nio/{}", kind)); }
  bool IsHosts() const { return scope_.SortOf(buffer_).kind == Sort::Kind::kHost; }

  Primitive Element() const {
    constexpr auto kNames =
        std::to_array<std::string_view>({"Char", "Short", "Int", "Long", "Float", "Double"});
    for (size_t i = 0; i < kNames.size(); ++i) {
      if (class_name_.find(kNames.at(i)) != std::string::npos)
        return static_cast<Primitive>(static_cast<size_t>(Primitive::kChar) + i);
    }
    return Primitive::kByte;
  }
  int Scale() const { return static_cast<int>(SizeOf(Element())); }

  Datum FieldOf(const std::string& name, const std::string& descriptor) const {
    return GetField(scope_, Datum::Of(buffer_), scope_.classes.ResolveField({class_name_, name, descriptor}));
  }
  ValueId Field(const std::string& name, const std::string& descriptor) const {
    return FieldOf(name, descriptor).value;
  }

  /// The largest power of two up to `wanted` that divides a field. For the host's it becomes part of the
  /// shape.
  int AlignmentOf(const std::string& name, const std::string& descriptor, int wanted) const {
    if (wanted == 1 || !IsHosts()) return 1;
    const FieldName field{scope_.classes.ResolveField({class_name_, name, descriptor}).owner->name, name,
                          descriptor};
    return scope_.graph.FixBits(scope_.SortOf(buffer_).node, field, wanted - 1) == 0 ? wanted : 1;
  }

  void RequireWritable() {
    const ValueId is_read_only =
        CallVirtual(scope_, {kBufferClass, "isReadOnly", "()Z"}, {Datum::Of(buffer_)}).value;
    Require(scope_, code_.Compare(Op::kEq, is_read_only, code_.Int(0)),
            scope_.tables.Intern(WithoutMessage("java/nio/ReadOnlyBufferException")));
  }

  void RequireRange(const Datum& from, const Datum& size, ValueId length) {
    CallExact(scope_, scope_.classes.ResolveMethod({"java/util/Objects", "checkFromIndexSize", "(III)I"}),
              {from, size, code_.Wrap(length)});
  }

  /// Gives the position, and moves it on.
  ValueId Advance(ValueId count, bool is_put) {
    return CallVirtual(scope_, {kBufferClass, is_put ? "nextPutIndex" : "nextGetIndex", "(I)I"},
                       {Datum::Of(buffer_), code_.Wrap(count)})
        .value;
  }

  ValueId IsBigEndian() const {
    if (Element() == Primitive::kByte) return code_.Compare(Op::kNe, Field("bigEndian", "Z"), code_.Int(0));
    return code_.Bool(class_name_.ends_with('B') || class_name_.ends_with('S'));
  }

  Datum Access(Primitive type, ValueId index, const Datum* stored) {
    const ir::Type result = stored != nullptr ? ir::kRef : ir::TypeOf(type);
    if (code_.IsDead()) return code_.Placeholder(result);
    const int size = static_cast<int>(SizeOf(type));
    const RawAddress address{
        .terms = {{index, Scale()}},
        .alignment = size == Scale() ? size : std::min(size, KnownAlignment(code_, index)),
        .is_big_endian = size == 1 ? code_.Bool(false) : IsBigEndian()};
    return Locate(address, result, [&](const RawAddress& found) {
      if (stored == nullptr) return LoadRaw(scope_, found, type);
      StoreRaw(scope_, found, type, stored->value);
      return Datum::Nothing();
    });
  }

  /// Completes an address that counts from the buffer's start.
  Datum Locate(RawAddress address, ir::Type result, const Use& use) const {
    if (IsDirect()) return LocateNative(std::move(address), result, use);
    if (Is("Heap")) {
      address.terms.push_back({Field("offset", "I"), Scale()});
      if (address.alignment > Scale()) address.alignment = AlignmentOf("offset", "I", address.alignment);
      return scope_.Cases(FieldOf("hb", {'[', LetterOf(Element())}), result, [&](const Object& array) {
        address.memory = array;
        return use(address);
      });
    }
    return scope_.Cases(FieldOf("bb", "Ljava/nio/ByteBuffer;"), result, [&](const Object& object) {
      const NioBuffer bytes(scope_, object);
      if (bytes.IsDirect()) {
        throw Refusal(codes::kHostOnlyCall,
                      "it is a view of a direct buffer that this processor finds misaligned",
                      "Start the view at a multiple of its elements' size.");
      }
      RawAddress within = address;
      within.terms.push_back({code_.Binary(Op::kSub, Field("address", "J"), bytes.Field("address", "J"))});
      within.alignment = std::min(AlignmentOf("address", "J", address.alignment),
                                  bytes.AlignmentOf("address", "J", address.alignment));
      return bytes.Locate(std::move(within), result, use);
    });
  }

  /// A buffer that the kernel has made is attached to the host's buffer that it comes from.
  Datum LocateNative(RawAddress address, ir::Type result, const Use& use) const {
    address.terms.push_back({Field("address", "J")});
    Datum roots = IsHosts() ? Datum::Of(buffer_) : FieldOf("att", "Ljava/lang/Object;");
    std::erase_if(roots.objects,
                  [&](const Object& root) { return scope_.SortOf(root).kind != Sort::Kind::kHost; });
    return scope_.Cases(roots, result, [&](const Object& root) {
      RequireOpenArena(scope_, root);
      RawAddress within = address;
      within.memory = root;
      // The region's elements divide the start of each of the host's views.
      if (!IsHosts()) within.alignment = std::min(address.alignment, NioBuffer(scope_, root).Scale());
      return use(within);
    });
  }

  Scope& scope_;
  Coder& code_;
  const Object& buffer_;
  const std::string& class_name_;
};

}  // namespace

std::optional<Datum> CallBufferMethod(Scope& scope, classfile::ResolvedMethod method, const Data& arguments) {
  const classfile::Method& called = *method.method;
  if (called.Is(classfile::kStatic) || !called.Is(classfile::kPublic)) return std::nullopt;
  NioBuffer buffer(scope, arguments[0].objects.at(0));
  if (!buffer.HasKnownMemory()) return std::nullopt;
  if (called.name.starts_with("align") && buffer.IsDirect()) {
    throw Refusal(codes::kHostOnlyCall, "a device's copy of the buffer has another address",
                  "Align the buffer before the launch.");
  }
  const bool is_put = called.name.starts_with("put");
  if (!is_put && !called.name.starts_with("get")) return std::nullopt;
  const auto [parameters, result] = classfile::ParseSignature(called.descriptor);
  if (parameters.size() >= 3 && parameters[parameters.size() - 3].starts_with('[')) {
    buffer.TransferArray(arguments, is_put);
    return arguments[0];
  }
  const std::string& value = is_put ? parameters.back() : result;
  if (!IsPrimitiveLetter(value[0]) || parameters.size() > (is_put ? 2 : 1)) return std::nullopt;
  const bool is_absolute = parameters.size() == (is_put ? 2 : 1);
  const Datum loaded =
      buffer.Transfer(PrimitiveOf(value[0]), is_absolute ? std::optional(arguments[1].value) : std::nullopt,
                      is_put ? &arguments.back() : nullptr);
  return is_put ? arguments[0] : loaded;
}

}  // namespace kernlift::lower
