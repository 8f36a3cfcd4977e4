#pragma once

#include <bit>
#include <cstdint>

/// The immediates of floating-point constants.
namespace kernlift::ir {

constexpr int64_t BitsOf(float value) { return std::bit_cast<uint32_t>(value); }
constexpr int64_t BitsOf(double value) { return std::bit_cast<int64_t>(value); }
constexpr float FloatOf(int64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
constexpr double DoubleOf(int64_t bits) { return std::bit_cast<double>(bits); }

}  // namespace kernlift::ir
