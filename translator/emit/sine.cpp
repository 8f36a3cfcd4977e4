#include "translator/emit/sine.h"

#include "translator/emit/expression.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

// The angle less its quarter turns. Each piece of pi / 2 but the last is short, so its products are exact.
constexpr const char* kRestOfFloat = "wide - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a626331p-34";
constexpr const char* kRestOfDouble =
    "wide - turns * 0x1.921fb5p0 - turns * 0x1.110b46p-26 - turns * 0x1.1a6263p-54 - turns * "
    "0x1.8a2e03707344ap-81";

// Taylor's series in `square`, up to an eighth of a turn: of cos x from `power` 0, of sin x / x from 1.
std::string Series(int power, double coefficient, bool is_single) {
  std::string term = Format("{:a}{}", coefficient, is_single ? "f" : "");
  if (power >= (is_single ? 9 : 16)) return term;
  return Format("{} + square * ({})", term,
                Series(power + 2, -coefficient / ((power + 1) * (power + 2)), is_single));
}

}  // namespace

// Adding 1.5 * 2^52 rounds to an integer, and leaves it in the low bits.
std::string SineStatements(ir::Type type, int quarter_turns) {
  const bool is_single = type.kind == ir::Kind::kF32;
  return Format(R"(  const double{0} wide = convert_double{0}(a);
  const double{0} shifted = wide * 0x1.45f306dc9c883p-1 + 0x1.8p52;
  const double{0} turns = shifted - 0x1.8p52;
  const {1} rest = convert_{1}({3});
  const {1} square = rest * rest;
  const {2} quadrant = convert_{2}((as_long{0}(shifted) & 3) + {4});
  const {1} even = {5};
  const {1} odd = rest * ({6});
  const {1} positive = (quadrant & 1) != 0 ? even : odd;
  const {1} sine = (quadrant & 2) != 0 ? -positive : positive;
)",
                LanesOf(type), TypeName(type), TypeName(IntegerLike(type)),
                is_single ? kRestOfFloat : kRestOfDouble, quarter_turns, Series(0, 1, is_single),
                Series(1, 1, is_single));
}

}  // namespace kernlift::emit
