#pragma once

#include <exception>
#include <functional>
#include <utility>

namespace kernlift::runtime {

/// Lets compilers recurse deeply on a thread whose own stack, like a JVM's, is small. The caller waits, and
/// what is called back runs on its thread, so it may initialise the classes that the thread is initialising.
/// With glibc the work stays on that thread too; elsewhere it has another (large_stack_thread.cpp).
class LargeStack {
 public:
  /// Calls `work` on a large stack, of which only the part in use takes memory. Exceptions pass through.
  static void Run(const std::function<void(LargeStack&)>& work);

  /// Calls `work` back on the thread's own stack, the only place from which a JVM may be entered.
  void OnOwnStack(const std::function<void()>& work);

 private:
  /// A 32-bit process has 3 GiB of addresses at most, for the JVM's heap and for all threads that compile.
  static constexpr size_t kStackBytes = size_t{sizeof(void*) == 4 ? 128 : 512} << 20;

  struct Switch;
  explicit LargeStack(Switch& state) : state_(state) {}

  /// No exception can unwind from one stack to the other, so it is kept here and thrown again there.
  void Catching(const std::function<void()>& call) {
    try {
      call();
    } catch (...) {
      error_ = std::current_exception();
    }
  }
  void Rethrow() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

  Switch& state_;
  std::exception_ptr error_;
};

}  // namespace kernlift::runtime
