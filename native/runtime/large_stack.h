#pragma once

#include <functional>

namespace kernlift::runtime {

/// Lets compilers recurse deeply on a thread whose own stack, like a JVM's, is small. The work stays on the
/// calling thread, so it holds that thread's locks and may initialise the classes that the thread is
/// initialising.
class LargeStack {
 public:
  /// Calls `work` on a stack of 512 MiB, of which only the part in use takes memory. Exceptions pass through.
  static void Run(const std::function<void(LargeStack&)>& work);

  /// Calls `work` back on the thread's own stack, the only place from which a JVM may be entered.
  void OnOwnStack(const std::function<void()>& work);

 private:
  struct Switch;
  explicit LargeStack(Switch& state) : state_(state) {}

  Switch& state_;
};

}  // namespace kernlift::runtime
