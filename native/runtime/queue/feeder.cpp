#include "native/runtime/queue/feeder.h"

#include <chrono>
#include <system_error>
#include <utility>

namespace kernlift::runtime {
namespace {

/// A thread that has made no call for so long is asleep, or has no core.
constexpr std::chrono::microseconds kPatience{20};
/// So many calls take about that long.
constexpr ptrdiff_t kCallsInPatience = 4;

template <typename Condition>
void SpinUntil(const Condition& holds, std::chrono::microseconds time) {
  const auto until = std::chrono::steady_clock::now() + time;
  while (!holds() && std::chrono::steady_clock::now() < until) continue;
}

}  // namespace

Feeder::~Feeder() {
  lookout_.Dismiss();
  if (thread_.joinable()) thread_.join();
}

void Feeder::Start() {
  try {
    thread_ = std::thread([this] {
      while (lookout_.Await([this] { return !IsIdle(); })) {
        if (!TryToMakeCalls()) std::this_thread::yield();
      }
    });
  } catch (const std::system_error&) {
    return;  // Those who wait for the calls make them.
  }
}

void Feeder::Post(Call call) {
  const size_t number = posted_;
  if (number - forgotten_ == calls_.size()) Forget(forgotten_ + calls_.size() / 4);
  calls_.at(number % calls_.size()) = std::move(call);
  posted_ = number + 1;
  if (!std::exchange(has_tried_to_start_, true)) Start();
  lookout_.Alert();
}

void Feeder::Drain() {
  AwaitMade(posted_);
  if (has_thrown_) std::rethrow_exception(error_);
}

bool Feeder::Settle() noexcept {
  Forget(posted_);
  return !has_thrown_;
}

void Feeder::Forget(size_t count) {
  AwaitMade(count);
  for (; forgotten_ != count; ++forgotten_) calls_.at(forgotten_ % calls_.size()) = nullptr;
}

// The counts may wrap on a machine of 32 bits. Threads that took turns would each find the driver's data in
// the other's cache. Each look at the count slows the feeder's next call too, so a long wait takes few.
void Feeder::AwaitMade(size_t count) {
  const auto left_after = [count](size_t made) { return static_cast<ptrdiff_t>(count - made); };
  for (size_t before = made_; left_after(before) > 0; before = made_) {
    const bool is_near = left_after(before) <= kCallsInPatience;
    SpinUntil([&] { return is_near && made_ != before; }, kPatience);
    if (made_ == before && !TryToMakeCalls()) std::this_thread::yield();
  }
}

bool Feeder::TryToMakeCalls() {
  const std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn || IsIdle()) return false;
  for (size_t next = made_, end = posted_; next != end; made_.store(++next, std::memory_order_release)) {
    try {
      if (!has_thrown_) calls_.at(next % calls_.size())();
    } catch (...) {
      error_ = std::current_exception();
      has_thrown_ = true;
    }
  }
  return true;
}

}  // namespace kernlift::runtime
