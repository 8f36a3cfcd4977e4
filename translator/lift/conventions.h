#pragma once

#include <string_view>

#include "translator/classfile/class_library.h"
#include "translator/ir/ir.h"

/// What the lifter and the readers of its functions agree on.
namespace kernlift::lift {

/// The block after the entry. It takes the same parameters, so a tail call of the method itself can jump to
/// it.
inline constexpr ir::BlockId kBodyBlock{1};

/// The IR type of a field descriptor.
inline ir::Type TypeOfDescriptor(std::string_view descriptor) {
  return classfile::IsReference(descriptor) ? ir::kRef : ir::TypeOf(PrimitiveOf(descriptor.at(0)));
}

}  // namespace kernlift::lift
