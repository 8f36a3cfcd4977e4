#include "native/runtime/queue/feeder.h"

#include <chrono>
#include <system_error>
#include <utility>

namespace kernlift::runtime {
namespace {

/// A thread that has made no call for so long is asleep, or has no core.
constexpr std::chrono::microseconds kPatience{20};

/// Says whether the condition came to hold in time.
template <typename Condition>
bool SpinUntil(const Condition& holds, std::chrono::microseconds time) {
  const auto until = std::chrono::steady_clock::now() + time;
  do {
    if (holds()) return true;
  } while (std::chrono::steady_clock::now() < until);
  return false;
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
        if (!TryToMakeCall()) std::this_thread::yield();
        while (TryToMakeCall()) continue;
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
// the other's cache.
void Feeder::AwaitMade(size_t count) {
  const auto is_due = [&] { return static_cast<ptrdiff_t>(count - made_) > 0; };
  while (is_due()) {
    const size_t before = made_;
    if (SpinUntil([&] { return made_ != before || !is_due(); }, kPatience)) continue;
    if (!TryToMakeCall()) std::this_thread::yield();
    while (is_due() && TryToMakeCall()) continue;
  }
}

bool Feeder::TryToMakeCall() {
  const std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn || IsIdle()) return false;
  try {
    if (!has_thrown_) calls_.at(made_ % calls_.size())();
  } catch (...) {
    error_ = std::current_exception();
    has_thrown_ = true;
  }
  ++made_;
  return true;
}

}  // namespace kernlift::runtime
