#pragma once

#include <atomic>

/// Lets another thread stop the launches of a thread that runs an asynchronous batch.
namespace kernlift::runtime {

/// Set by the other thread. Null on a thread that cannot be cancelled.
inline thread_local const std::atomic<bool>* cancel_flag = nullptr;

/// Unwinds a launch that was cancelled between two of its parts.
struct Cancelled {};

inline bool IsCancellable() { return cancel_flag != nullptr; }

inline void ThrowIfCancelled() {
  if (IsCancellable() && *cancel_flag) throw Cancelled();
}

}  // namespace kernlift::runtime
