#pragma once

#include <span>

#include "translator/types/binding.h"
#include "translator/types/launch.h"

namespace kernlift {

/// What one launch reads of the volatile fields and atomics that Java's threads may change meanwhile.
class SharedReads {
 public:
  /// The arguments must outlive it.
  SharedReads(const Binding& binding, std::span<const BufferUse> uses, int32_t passes)
      : binding_(binding), uses_(uses), follows_updates_(passes > 1 && binding.updates_shared) {}

  /// The elements whose values a work item may use. Those that it only updates are not among them.
  Span Of(size_t buffer) const {
    const BufferArgument& argument = binding_.buffers[buffer];
    const BufferUse& use = uses_[buffer];
    if (argument.is_seed || argument.source.kind == BufferSource::Kind::kPrintLog) return {};
    if (use.atomics.empty()) return argument.holds_flags ? use.read : Span{};
    return use.ObservesAtomics() ? use.read : use.loaded_beside_atomics;
  }
  /// As `BufferArgument::is_read_late`, with the updates of earlier passes.
  bool AreLate(size_t buffer) const {
    return (follows_updates_ || binding_.buffers[buffer].is_read_late) && !Of(buffer).empty();
  }
  /// Whether another thread's change to the buffer can keep the launch's results from being stored.
  bool MayConflict(size_t buffer) const { return uses_[buffer].ObservesAtomics() || AreLate(buffer); }

 private:
  const Binding& binding_;
  std::span<const BufferUse> uses_;
  bool follows_updates_;
};

}  // namespace kernlift
