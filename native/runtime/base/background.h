#pragma once

#include <functional>
#include <memory>
#include <string>

namespace kernlift::runtime {

/// What the runtime leaves to threads of its host. Call it on the thread's own stack. It throws nothing.
class Background {
 public:
  virtual ~Background() = default;
  /// Runs the work on a new thread, which the process waits for before it ends normally. Gives false if there
  /// is none to be had.
  virtual bool Start(std::function<void()> work) = 0;
  /// Logs the text in a few seconds, unless the result has been dropped by then or it was the last one
  /// logged.
  virtual std::shared_ptr<void> LogIfSlow(const std::string& text) = 0;
};

/// Set once, as the library is loaded. Null without a JVM.
inline Background* background = nullptr;

}  // namespace kernlift::runtime
