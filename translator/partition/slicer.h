#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "translator/partition/slicing.h"

namespace kernlift {

namespace partition {
struct SliceRewrite;
}

/// Decides how one program's launches are sliced. Safe to share between threads.
class Slicer {
 public:
  /// `program` must outlive this.
  explicit Slicer(const Program& program) : program_(program) {}

  /// `Plan` gives no slices to a launch with fewer bytes than this in the buffers that are not kept.
  static uint64_t FewestBytes(const Target& target, const Room& room);

  /// Never null. Where there are no slices, the result says why.
  std::shared_ptr<const Slicing> Plan(const LaunchFacts& facts, const Target& target, const Room& room);

 private:
  std::shared_ptr<const Program> ProgramFor(const partition::SliceRewrite& rewrite);

  const Program& program_;
  std::mutex mutex_;
  std::map<std::vector<int32_t>, std::shared_ptr<const Program>> slice_programs_;
};

}  // namespace kernlift
