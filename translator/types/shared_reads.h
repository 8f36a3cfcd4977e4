#pragma once

#include "translator/types/binding.h"
#include "translator/types/launch.h"

/// What a launch reads of the volatile fields and atomics that Java's threads may change meanwhile.
namespace kernlift {

/// The elements whose values a work item may use. Those that it only updates are not among them.
inline Span SharedReads(const BufferArgument& buffer, const BufferUse& use) {
  if (buffer.is_seed) return {};
  if (use.atomics.empty()) return buffer.holds_flags ? use.read : Span{};
  return use.ObservesAtomics() ? use.read : use.loaded_beside_atomics;
}

inline bool HasLateReads(const BufferArgument& buffer, const BufferUse& use) {
  return buffer.is_read_late && !SharedReads(buffer, use).empty();
}

/// Whether another thread's change to the buffer can keep the launch's results from being stored.
inline bool MayConflict(const BufferArgument& buffer, const BufferUse& use) {
  return use.ObservesAtomics() || HasLateReads(buffer, use);
}

}  // namespace kernlift
