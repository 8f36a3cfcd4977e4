// LargeStack where there is no swapcontext, or a sanitizer could not follow it: a thread that takes turns
// with the caller's.
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "native/os/os.h"
#include "native/runtime/base/large_stack.h"

namespace kernlift::runtime {

struct LargeStack::Switch {
  enum class Side { kOwn, kLarge };

  void Give(Side next) {
    const std::lock_guard lock(mutex);
    turn = next;
    changed.notify_one();
  }

  void Await(Side side) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return turn == side; });
  }

  std::mutex mutex;
  std::condition_variable changed;
  Side turn = Side::kLarge;
  const std::function<void()>* errand = nullptr;
};

void LargeStack::Run(const std::function<void(LargeStack&)>& work) {
  using enum Switch::Side;
  Switch state;
  LargeStack stack(state);
  const auto do_work = [&] {
    stack.Catching([&] { work(stack); });
    state.Give(kOwn);
  };
  const auto run_errands = [&] {
    for (state.Await(kOwn); state.errand != nullptr; state.Await(kOwn)) {
      stack.Catching(*std::exchange(state.errand, nullptr));
      state.Give(kLarge);
    }
  };
  os::RunSideBySide(kStackBytes, do_work, run_errands);
  stack.Rethrow();
}

void LargeStack::OnOwnStack(const std::function<void()>& work) {
  state_.errand = &work;
  state_.Give(Switch::Side::kOwn);
  state_.Await(Switch::Side::kLarge);
  Rethrow();
}

}  // namespace kernlift::runtime
