#pragma once

#include <string_view>

/// Float division and square roots that are rounded as Java rounds them, for a device whose own may be a few
/// ulps off. Each takes the device's estimate for the operands' digits alone, finds the remainder exactly in
/// wrapping 32-bit integers, and corrects the estimate by it. They need no doubles, longs, denormals or fused
/// multiplication, and hold for estimates that are up to 7 ulps off, where OpenCL allows 3.
///
/// These are bodies of helpers, with the placeholders that helpers.cpp explains.
namespace kernlift::emit {

/// The bits of a float's magnitude. A denormal is normalised, and gets an exponent field of zero or less.
inline constexpr std::string_view kNormalBitsBody = R"(  const $I bits = as_$I(a) & 0x7fffffff;
  return bits < 0x800000 ? as_$I(convert_$T(bits)) - 149 * 0x800000 : bits;)";

/// `quotient` has 25 bits. One more tells whether there is a remainder, so that a denormal result, which
/// keeps fewer of them, is rounded only once. Where an operand is zero, infinite or NaN, the device divides,
/// with a 1 in place of any other operand.
inline constexpr std::string_view kRoundedDivisionBody =
    R"(  const $I left = kl_normal_bits_$T(a), right = kl_normal_bits_$T(b);
  const $I digits = (left & 0x7fffff) | 0x800000, divisor = (right & 0x7fffff) | 0x800000;
  const $I is_less = (digits - divisor) >> 31;
  const $I dividend = digits + (digits & is_less);
  const $I exponent = (left >> 23) - (right >> 23) + 127 + is_less;
  const $T inverse = 1.0f / convert_$T(divisor);
  const $I estimate = convert_$I(convert_$T(dividend) * inverse * 0x1p24f);
  const $I error = as_$I((as_u$I(dividend) << 24) - as_u$I(estimate) * as_u$I(divisor));
  const $I step = convert_$I(rint(convert_$T(error) * inverse));
  const $I rest = error - step * divisor;
  const $I quotient = estimate + step + (rest >> 31);
  const $I bits = 2 * quotient + as_$I(min(as_u$I(rest), (u$I)(1)));
  const $I dropped = min(max(3 - exponent, ($I)(2)), ($I)(27));
  const $I rounded = (bits + (($I)(1) << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
  const $I magnitude = min(max(exponent - 1, ($I)(0)), ($I)(254)) * 0x800000 + rounded;
  const $I sign = (as_$I(a) ^ as_$I(b)) & INT_MIN;
  const $I a_is_usual = (left > -149 * 0x800000) & (left < 0x7f800000);
  const $I b_is_usual = (right > -149 * 0x800000) & (right < 0x7f800000);
  const $T special = (a_is_usual ? copysign(($T)(1), a) : a) / (b_is_usual ? copysign(($T)(1), b) : b);
  return (a_is_usual & b_is_usual) ? as_$T(min(magnitude, ($I)(0x7f800000)) | sign) : special;)";

/// `root` has 25 bits, and is never half way between two floats.
inline constexpr std::string_view kRoundedRootBody = R"(  const $I bits = kl_normal_bits_$T(a);
  const $I exponent = bits >> 23;
  const $I digits = ((bits & 0x7fffff) | 0x800000) << (~exponent & 1);
  const $T rough = sqrt(convert_$T(digits) * 0x1p25f);
  const $I estimate = convert_$I(rough);
  const $I error = as_$I((as_u$I(digits) << 25) - as_u$I(estimate) * as_u$I(estimate));
  const $I step = convert_$I(rint(convert_$T(error) / (rough + rough)));
  const $I rest = error - step * (2 * estimate + step);
  const $I root = estimate + step + (rest >> 31);
  const $T result = as_$T(((exponent + 125) >> 1) * 0x800000 + ((root + 1) >> 1));
  const $I is_number = (bits > -149 * 0x800000) & (bits <= 0x7f800000);
  const $T special = (is_number & (as_$I(a) < 0)) ? ($T)(NAN) : a;
  return ((as_$I(a) > 0) & (bits < 0x7f800000)) ? result : special;)";

}  // namespace kernlift::emit
