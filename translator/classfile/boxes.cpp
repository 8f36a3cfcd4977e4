#include "translator/classfile/boxes.h"

#include <array>

#include "translator/support/format.h"

namespace kernlift::classfile {
namespace {

constexpr std::array<std::string_view, 8> kBoxes{
    "java/lang/Boolean", "java/lang/Byte", "java/lang/Character", "java/lang/Short",
    "java/lang/Integer", "java/lang/Long", "java/lang/Float",     "java/lang/Double"};

}  // namespace

std::string BoxOf(Primitive type) { return std::string(kBoxes.at(static_cast<size_t>(type))); }

std::optional<Primitive> Unboxed(std::string_view class_name) {
  for (size_t i = 0; i < kBoxes.size(); ++i) {
    if (kBoxes.at(i) == class_name) return static_cast<Primitive>(i);
  }
  return std::nullopt;
}

MemberName Boxing(Primitive type) {
  return {BoxOf(type), "valueOf", Format("({})L{};", LetterOf(type), BoxOf(type))};
}

MemberName Unboxing(Primitive type) {
  return {BoxOf(type), Format("{}Value", NameOf(type)), Format("(){}", LetterOf(type))};
}

}  // namespace kernlift::classfile
