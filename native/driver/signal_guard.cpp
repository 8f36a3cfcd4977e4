#include "native/driver/signal_guard.h"

#include <mutex>

#include "native/os/os.h"

namespace kernlift::driver {
namespace {

std::mutex mutex;
int guards = 0;

}  // namespace

// Only the first of overlapping guards notes the handlers. A later one could already see a driver's.
SignalGuard::SignalGuard() {
  const std::lock_guard lock(mutex);
  if (guards++ == 0) os::FreezeSignalHandlers();
}

SignalGuard::~SignalGuard() {
  const std::lock_guard lock(mutex);
  os::RestoreSignalHandlers();
  if (--guards == 0) os::ThawSignalHandlers();
}

}  // namespace kernlift::driver
