#include "native/runtime/large_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <exception>
#include <new>
#include <utility>

namespace kernlift::runtime {
namespace {

constexpr size_t kStackBytes = size_t{512} << 20;
constexpr size_t kGuardBytes = size_t{1} << 20;

/// Address space for one stack. One is kept spare, since mapping costs more than a short piece of work.
class Mapping {
 public:
  Mapping() : base_(spare.exchange(nullptr)) {
    if (base_ != nullptr) return;
    base_ = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(base_, kGuardBytes, PROT_NONE);
  }
  ~Mapping() {
    if (void* other = spare.exchange(base_)) munmap(other, kStackBytes);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  void* base() const { return base_; }

 private:
  static inline std::atomic<void*> spare{nullptr};
  void* base_;
};

}  // namespace

struct LargeStack::Switch {
  ucontext_t own{};
  ucontext_t large{};
  const std::function<void(LargeStack&)>* work = nullptr;
  const std::function<void()>* errand = nullptr;
  std::exception_ptr error;

  /// `makecontext` cannot pass a pointer portably.
  static inline thread_local Switch* starting = nullptr;

  static void Start() {
    Switch& state = *starting;
    LargeStack stack(state);
    state.Catching([&] { (*state.work)(stack); });
  }

  void Catching(const std::function<void()>& call) {
    try {
      call();
    } catch (...) {
      error = std::current_exception();
    }
  }

  void Rethrow() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }
};

void LargeStack::Run(const std::function<void(LargeStack&)>& work) {
  const Mapping mapping;
  Switch state{.work = &work};
  getcontext(&state.large);
  state.large.uc_stack = {.ss_sp = mapping.base(), .ss_size = kStackBytes};
  state.large.uc_link = &state.own;
  makecontext(&state.large, Switch::Start, 0);
  Switch::starting = &state;
  swapcontext(&state.own, &state.large);
  Switch::starting = nullptr;
  while (state.errand != nullptr) {
    state.Catching(*std::exchange(state.errand, nullptr));
    swapcontext(&state.own, &state.large);
  }
  state.Rethrow();
}

void LargeStack::OnOwnStack(const std::function<void()>& work) {
  state_.errand = &work;
  swapcontext(&state_.large, &state_.own);
  state_.Rethrow();
}

}  // namespace kernlift::runtime
