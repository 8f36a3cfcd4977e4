#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "translator/emit/expression.h"
#include "translator/ir/ir.h"

namespace kernlift::emit {

/// The operations whose meaning in Java takes more than one expression of OpenCL C.
enum class Helper : uint8_t {
  kDiv,
  kRem,
  kGpuDiv,
  kGpuRem,
  kCpuDiv,
  kCpuRem,
  kCpuDivAll,
  kCpuRemAll,
  kAbs,
  kMin,
  kMax,
  kCpuMin,
  kCpuMax,
  kPtxMin,
  kPtxMax,
  kToInt,
  kToLong,
  kPtxToInt,
  kPtxWiden,
  kPtxKeep,
  kCpuToInt,
  kCpuOneToInt,
  kCpuOneToLong,
  kFromHalf,
  kFromHalfAnyNan,
  kToHalf,
  kCpuRint,
  kPow,
  kSin,
  kCos,
  kTan,
  kCpuSin,
  kCpuCos,
  kNormalBits,
  kRoundedDiv,
  kRoundedSqrt
};

/// The functions that a program needs before its own. Only those asked for are defined.
class Helpers {
 public:
  /// A call of `helper` for the type of the first operand.
  Expression Apply(Helper helper, const std::vector<Expression>& operands, ir::Type result);
  /// A call of the driver's `pow`, `fmod` or `remainder`, in a form that every driver gets right.
  Expression CallWithCare(std::string_view function, const std::vector<Expression>& operands);
  /// Whether any lane of a vector of bools holds. Needs: longs.
  Expression AnyLane(const Expression& mask);
  /// A call of an atomic that OpenCL has no function for: on a private element, or on floating-point numbers.
  /// With `has_ptx`, the device is a recent NVIDIA GPU.
  Expression Update(ir::AtomicOp atomic, const ir::Memory& memory, const std::vector<Expression>& operands,
                    bool has_ptx);

  /// A statement that orders the work item's accesses to global memory, as all groups see them.
  /// One that follows a load orders only the earlier loads before the later accesses, which is cheaper.
  std::string Fence(bool follows_load);

  /// See `Op::kLoadFragments` and `Op::kMultiplyFragments`. Needs: `Target::has_ampere_ptx`.
  Expression LoadFragments(const Expression& address, bool transposes);
  Expression MultiplyFragments(const std::vector<Expression>& operands);

  /// The name of a type that holds `lanes` of a vector type, at any address.
  std::string Unaligned(const std::string& vector);

  /// The name of a function that takes a global address and a vector, and stores that past the caches.
  std::string Streaming(std::string_view element, uint32_t lanes);

  /// The names of the functions of `pieces.h`.
  std::string LoadingPieces(Primitive element, uint8_t lanes);
  std::string StoringPieces(Primitive element, uint8_t lanes);

  std::vector<std::string> Definitions() const;

 private:
  /// Defined in the order of their names, so a function must sort after those that it calls.
  std::map<std::string, std::string> functions_;
};

}  // namespace kernlift::emit
