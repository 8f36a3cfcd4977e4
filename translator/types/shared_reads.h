#pragma once

#include <span>

#include "translator/types/binding.h"
#include "translator/types/launch.h"
#include "translator/types/span_set.h"

namespace kernlift {

/// What one launch reads of the volatile fields and atomics that Java's threads may change meanwhile.
class SharedReads {
 public:
  /// The arguments must outlive it.
  SharedReads(const Binding& binding, std::span<const BufferUse> uses, int32_t passes)
      : binding_(binding), uses_(uses), follows_updates_(passes > 1 && binding.updates_shared) {}

  /// The elements whose values a work item may use. Those that it only updates are not among them.
  Window Of(size_t buffer) const {
    const BufferArgument& argument = binding_.buffers[buffer];
    const BufferUse& use = uses_[buffer];
    if (argument.is_seed || argument.source.kind == BufferSource::Kind::kPrintLog) return {};
    if (use.ObservesAtomics()) return {use.read};
    if (!argument.holds_flags) return {};
    SpanSet updated;
    for (const AtomicSpan& each : use.atomics) updated.Add(each.span);
    return updated.GapsIn(use.read);
  }
  /// As `BufferArgument::is_read_late`, with the updates of earlier passes.
  bool AreLate(size_t buffer) const {
    return (follows_updates_ || binding_.buffers[buffer].is_read_late) && !Of(buffer).empty();
  }
  /// Whether the late reads must be confirmed. Those of a launch's only atomic need not: it is checked if the
  /// launch changes it, and otherwise there is no update to miss.
  bool NeedConfirming(size_t buffer) const {
    if (!AreLate(buffer)) return false;
    for (size_t i = 0; i < uses_.size(); ++i) {
      const bool is_shared = binding_.buffers[i].is_volatile || !uses_[i].atomics.empty();
      if (i != buffer && is_shared && !uses_[i].written.empty()) return true;
    }
    return !uses_[buffer].ObservesAtomics() || LengthOf(uses_[buffer].read) > 1;
  }
  /// Whether another thread's change to the buffer can keep the launch's results from being stored.
  bool MayConflict(size_t buffer) const { return uses_[buffer].ObservesAtomics() || AreLate(buffer); }

 private:
  const Binding& binding_;
  std::span<const BufferUse> uses_;
  bool follows_updates_;
};

}  // namespace kernlift
