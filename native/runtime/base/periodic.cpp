#include "native/runtime/base/periodic.h"

#include <mutex>
#include <system_error>
#include <utility>

namespace kernlift::runtime {
namespace {

/// It is made after the drivers have started, and so is destroyed at exit before they stop.
struct ExitGate {
  ~ExitGate() {
    const std::lock_guard lock(mutex);
    is_closed = true;
  }

  static inline std::mutex mutex;
  static inline bool is_closed = false;
};

}  // namespace

Periodic::Periodic(std::chrono::milliseconds interval, std::function<void()> chore) {
  static const ExitGate kGate;
  auto repeat = [interval, chore = std::move(chore), stop = stop_.get_future()] {
    while (stop.wait_for(interval) == std::future_status::timeout) {
      const std::lock_guard lock(ExitGate::mutex);
      if (!ExitGate::is_closed) chore();
    }
  };
  try {
    thread_ = std::async(std::launch::async, std::move(repeat));
  } catch (const std::system_error&) {
    return;
  }
}

}  // namespace kernlift::runtime
