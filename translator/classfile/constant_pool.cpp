#include "translator/classfile/constant_pool.h"

#include "translator/support/format.h"

namespace kernlift::classfile {

ConstantPool::ConstantPool(Reader& reader) : entries_(1) {
  const uint16_t count = reader.U2();
  while (entries_.size() < count) {
    entries_.push_back(ReadEntry(reader));
    if (entries_.back().tag == Tag::kLong || entries_.back().tag == Tag::kDouble) entries_.emplace_back();
  }
}

ConstantPool::Entry ConstantPool::ReadEntry(Reader& reader) {
  const uint8_t number = reader.U1();
  const auto tag = static_cast<Tag>(number);
  switch (tag) {
    case Tag::kUtf8: {
      const auto bytes = reader.Take(reader.U2());
      return {.tag = tag, .text = {bytes.begin(), bytes.end()}};
    }
    case Tag::kInteger: return {.tag = tag, .bits = reader.S4()};
    case Tag::kFloat: return {.tag = tag, .bits = reader.U4()};
    case Tag::kLong:
    case Tag::kDouble: return {.tag = tag, .bits = static_cast<int64_t>(reader.U8())};
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType:
    case Tag::kModule:
    case Tag::kPackage: return {tag, reader.U2()};
    case Tag::kField:
    case Tag::kMethod:
    case Tag::kInterfaceMethod:
    case Tag::kNameAndType:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return {tag, reader.U2(), reader.U2()};
    case Tag::kMethodHandle: return {tag, reader.U1(), reader.U2()};
    default: Malformed(Format("its constant pool has the unknown tag {}", number));
  }
}

Tag ConstantPool::TagAt(uint32_t index) const {
  return index < entries_.size() ? entries_[index].tag : Tag::kUnusable;
}

const ConstantPool::Entry& ConstantPool::At(uint32_t index, Tag lowest, Tag highest) const {
  if (TagAt(index) < lowest || TagAt(index) > highest) {
    Malformed(Format("constant {} is missing or of the wrong kind", index));
  }
  return entries_[index];
}

const std::string& ConstantPool::Utf8(uint32_t index) const { return At(index, Tag::kUtf8).text; }
const std::string& ConstantPool::ClassName(uint32_t index) const {
  return Utf8(At(index, Tag::kClass).first);
}
const std::string& ConstantPool::String(uint32_t index) const { return Utf8(At(index, Tag::kString).first); }
const std::string& ConstantPool::MethodType(uint32_t index) const {
  return Utf8(At(index, Tag::kMethodType).first);
}
int64_t ConstantPool::Bits(uint32_t index) const { return At(index, Tag::kInteger, Tag::kDouble).bits; }

MemberName ConstantPool::Member(uint32_t index) const {
  const Entry& member = At(index, Tag::kField, Tag::kInterfaceMethod);
  const Entry& named = At(member.second, Tag::kNameAndType);
  return {ClassName(member.first), Utf8(named.first), Utf8(named.second)};
}

MethodHandle ConstantPool::Handle(uint32_t index) const {
  const Entry& handle = At(index, Tag::kMethodHandle);
  const auto kind = static_cast<HandleKind>(handle.first);
  if (kind < HandleKind::kGetField || kind > HandleKind::kInvokeInterface) {
    Malformed(Format("constant {} is an unknown kind of method handle", index));
  }
  return {kind, Member(handle.second)};
}

DynamicName ConstantPool::Dynamic(uint32_t index) const {
  const Entry& dynamic = At(index, Tag::kDynamic, Tag::kInvokeDynamic);
  const Entry& named = At(dynamic.second, Tag::kNameAndType);
  return {dynamic.first, Utf8(named.first), Utf8(named.second)};
}

}  // namespace kernlift::classfile
