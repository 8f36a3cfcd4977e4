#pragma once

#include <string>

#include "translator/ir/ir.h"

/// The atomic updates that OpenCL has no function for: those of private elements, and floating-point ones.
namespace kernlift::emit {

/// It takes an element's address and the operands of `op`, and gives the old value.
struct AtomicFunction {
  ir::AtomicOp op{};
  ir::Space space{};
  ir::Type element;
  ir::Type type;  ///< Of the operands, and as which the element's bits are taken.
};

std::string NameOf(const AtomicFunction& function);

/// With `has_ptx`, additions use the instructions of NVIDIA's GPUs. Needs: for a floating-point minimum or
/// maximum, the definition of `Helper::kMin` or `Helper::kMax`.
std::string Define(const AtomicFunction& function, bool has_ptx);

}  // namespace kernlift::emit
