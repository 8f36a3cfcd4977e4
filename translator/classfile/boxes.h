#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/classfile/constant_pool.h"
#include "translator/support/primitive.h"

namespace kernlift::classfile {

/// `java/lang/Integer` for int.
std::string BoxOf(Primitive type);
/// The primitive that a class boxes, if it is a box.
std::optional<Primitive> Unboxed(std::string_view class_name);
/// `Integer.valueOf(int)` for int.
MemberName Boxing(Primitive type);
/// `Integer.intValue()` for int.
MemberName Unboxing(Primitive type);

}  // namespace kernlift::classfile
