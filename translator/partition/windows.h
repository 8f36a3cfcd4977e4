#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "translator/partition/slice_rewrite.h"
#include "translator/partition/slicing.h"

/// Which parts of the buffers a slice of a launch touches.
namespace kernlift::partition {

/// For each of `GlobalAccesses`, the elements that it may touch.
using Reach = std::vector<Span>;

/// How a buffer comes to the device.
enum class Coverage : uint8_t {
  kWhole,    ///< All of it, once.
  kTrimmed,  ///< The span that the launch uses, once.
  kSpan,     ///< For each slice, the span that it uses.
  kPieces,   ///< For each slice, the span of each of its accesses.
};

inline bool Varies(Coverage coverage) { return coverage >= Coverage::kSpan; }

/// Analyses slices of one launch along one dimension.
class SliceProbe {
 public:
  /// `program` has been rewritten for slices along `dimension`, without shifts. `facts` are the whole
  /// launch's.
  SliceProbe(std::shared_ptr<const Program> program, int dimension, LaunchFacts facts);

  int dimension() const { return dimension_; }
  const std::vector<const ir::Instruction*>& accesses() const { return accesses_; }
  const ir::Module& module() const;

  Reach ReachOf(int32_t origin, int32_t extent) const;
  /// The window of a buffer whose coverage varies.
  Window WindowOf(size_t buffer, Coverage coverage, const Reach& reach) const;

  SliceRewrite RewriteFor(const std::vector<Coverage>& coverages) const;
  /// The scalars that take the accesses of a slice into its windows.
  std::vector<uint64_t> ScalarsFor(const RangeSlice& slice, const Reach& reach,
                                   const SliceRewrite& rewrite) const;

 private:
  std::shared_ptr<const Program> program_;
  int dimension_;
  LaunchFacts facts_;
  std::vector<const ir::Instruction*> accesses_;
  std::unordered_map<const ir::Instruction*, size_t> numbers_;
};

/// Whether two of the slices' windows of a buffer have an element in common.
bool WindowsOverlap(const std::vector<RangeSlice>& slices, size_t buffer);

}  // namespace kernlift::partition
