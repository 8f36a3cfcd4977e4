#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "translator/support/primitive.h"

/// Functions that move a vector in global memory 16 bytes at a time, where it is aligned for that. NVIDIA's
/// `vload` and `vstore` always go lane by lane, and its own vectors of bytes and shorts four lanes at a time.
/// So those travel as ints here, and the functions give and take them widened.
namespace kernlift::emit {

std::string DefineLoadInPieces(std::string_view name, Primitive element, uint8_t lanes);
std::string DefineStoreInPieces(std::string_view name, Primitive element, uint8_t lanes);

/// Whether a vector is long enough for them.
constexpr bool HasPieces(Primitive element, uint8_t lanes) {
  return lanes > 1 && lanes * SizeOf(element) >= 8;
}

}  // namespace kernlift::emit
