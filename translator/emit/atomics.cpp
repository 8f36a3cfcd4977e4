#include "translator/emit/atomics.h"

#include <array>
#include <string_view>

#include "translator/emit/expression.h"
#include "translator/ir/op_table.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

using ir::AtomicOp;

// The instruction for floats takes tiny numbers for zero. Beside an addend of this size, such an old value is
// rounded away in any case, and no sum is tiny.
constexpr std::string_view kPtxAddFloat = R"(#ifdef __NV_CL_C_VERSION
  if (fabs(b) >= 0x1p-100f) {
    float old;
    asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"((ulong)cell), "f"(b) : "memory");
    return old;
  }
#endif
)";

constexpr std::string_view kPtxAddDouble = R"(#ifdef __NV_CL_C_VERSION
  double old;
  asm volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(old) : "l"((ulong)cell), "d"(b) : "memory");
  return old;
#endif
)";

// It compares bits, since a NaN equals nothing. Most minima and maxima change nothing, and need no swap.
constexpr std::string_view kRetryLoop = R"(  {0} seen = as_{0}(*cell);
  while (true) {{
    const {1} a = as_{1}(seen);
    const {0} next = as_{0}({2});
    const {0} found = next == seen ? seen : {3}_cmpxchg((volatile {4} {0}*)cell, seen, next);
    if (found == seen) return a;
    seen = found;
  }}
)";

/// The new value, from the old one `a` and the operand `b`.
std::string UpdateOf(AtomicOp op, ir::Type type) {
  constexpr std::array kOfIntegers{
      "b", "a == expected ? b : a", "min(a, b)", "max(a, b)", "a & b", "a | b", "a ^ b"};
  const std::string name = TypeName(type);
  if (type != IntegerLike(type))
    return op == AtomicOp::kAdd ? "a + b" : Format("kl_{}_{}(a, b)", ir::kAtomicNames.at(Index(op)), name);
  if (op == AtomicOp::kAdd) return Format("as_{0}(as_u{0}(a) + as_u{0}(b))", name);
  return kOfIntegers.at(Index(op) - 1);
}

std::string Reinterpreted(const std::string& value, ir::Type from, ir::Type to) {
  return from == to ? value : Format("as_{}({})", TypeName(to), value);
}

std::string DefinePrivate(const AtomicFunction& function) {
  const auto& [op, space, element, type] = function;
  const std::string name = TypeName(type);
  return Format("{0} {1}({2}* cell, {3}{0} b) {{\n  const {0} a = {4};\n  *cell = {5};\n  return a;\n}}",
                name, NameOf(function), TypeName(element),
                op == AtomicOp::kCompareExchange ? name + " expected, " : "",
                Reinterpreted("*cell", element, type), Reinterpreted(UpdateOf(op, type), type, element));
}

}  // namespace

// The names sort after `kl_max` and `kl_min`.
std::string NameOf(const AtomicFunction& function) {
  const auto& [op, space, element, type] = function;
  return Format("kl_{}{}_{}_{}{}", space == ir::Space::kPrivate ? "" : "update_",
                ir::kSpaceNames.at(Index(space)), ir::kAtomicNames.at(Index(op)), TypeName(type),
                element == type ? "" : "_in_" + TypeName(element));
}

std::string Define(const AtomicFunction& function, bool has_ptx) {
  const auto& [op, space, element, type] = function;
  if (space == ir::Space::kPrivate) return DefinePrivate(function);
  const std::string_view space_name = ir::kSpaceNames.at(Index(space));
  const bool is_double = type == ir::kF64;
  std::string text = Format("{0} {1}(volatile {2} {3}* cell, {0} b) {{\n", TypeName(type), NameOf(function),
                            space_name, TypeName(element));
  if (has_ptx && op == AtomicOp::kAdd && space == ir::Space::kGlobal)
    text += is_double ? kPtxAddDouble : kPtxAddFloat;
  return text +
         Format(kRetryLoop, TypeName(IntegerLike(type)), TypeName(type), UpdateOf(op, type),
                is_double ? "atom" : "atomic", space_name) +
         "}";
}

}  // namespace kernlift::emit
