#include "native/runtime/base/large_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <mutex>
#include <new>
#include <utility>

#include "native/os/lasting.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kGuardBytes = size_t{1} << 20;

/// Address space for one stack. One is kept spare, since mapping costs more than a short piece of work.
class Mapping {
 public:
  explicit Mapping(size_t bytes) : bytes_(bytes), base_(Spare(bytes).exchange(nullptr)) {
    if (base_ != nullptr) return;
    base_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(base_, kGuardBytes, PROT_NONE);
  }
  ~Mapping() {
    if (void* other = Spare(bytes_).exchange(base_)) munmap(other, bytes_);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  void* base() const { return base_; }

 private:
  static std::atomic<void*>& Spare(size_t bytes) {
    static std::atomic<void*> spare{nullptr};
    static std::once_flag once;
    const auto release = [bytes] {
      if (spare != nullptr) munmap(spare, bytes);
    };
    std::call_once(once, [&] { os::AtUnload(os::Layer::kAboveDevices, release); });
    return spare;
  }

  size_t bytes_;
  void* base_;
};

}  // namespace

struct LargeStack::Switch {
  ucontext_t own{};
  ucontext_t large{};
  const std::function<void(LargeStack&)>* work = nullptr;
  const std::function<void()>* errand = nullptr;

  /// `makecontext` cannot pass a pointer portably.
  static inline thread_local LargeStack* starting = nullptr;

  static void Start() {
    LargeStack& stack = *starting;
    stack.Catching([&] { (*stack.state_.work)(stack); });
  }
};

void LargeStack::Run(const std::function<void(LargeStack&)>& work) {
  const Mapping mapping(kStackBytes);
  Switch state{.work = &work};
  LargeStack stack(state);
  getcontext(&state.large);
  state.large.uc_stack = {.ss_sp = mapping.base(), .ss_size = kStackBytes};
  state.large.uc_link = &state.own;
  makecontext(&state.large, Switch::Start, 0);
  Switch::starting = &stack;
  swapcontext(&state.own, &state.large);
  Switch::starting = nullptr;
  while (state.errand != nullptr) {
    stack.Catching(*std::exchange(state.errand, nullptr));
    swapcontext(&state.own, &state.large);
  }
  stack.Rethrow();
}

void LargeStack::OnOwnStack(const std::function<void()>& work) {
  state_.errand = &work;
  swapcontext(&state_.large, &state_.own);
  Rethrow();
}

}  // namespace kernlift::runtime
