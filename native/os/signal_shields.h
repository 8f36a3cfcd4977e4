#pragma once

#include <atomic>
#include <csignal>

/// What drivers call in place of the C library's functions, on POSIX systems. Between `FreezeSignalHandlers`
/// and `ThawSignalHandlers` each reports the current handler and changes nothing. They may run in a signal
/// handler, so they take no lock.
namespace kernlift::os {

using SignalHandler = void (*)(int);

inline constexpr int kClassicSignals = 32;
inline std::atomic<bool> are_handlers_frozen = false;

inline bool IsFrozen(int signal) { return are_handlers_frozen && signal < kClassicSignals; }

inline int ShieldedSigaction(int signal, const struct sigaction* action, struct sigaction* old) {
  return sigaction(signal, IsFrozen(signal) ? nullptr : action, old);
}

inline SignalHandler ShieldedSignal(int signal, SignalHandler handler) {
  if (!IsFrozen(signal)) return std::signal(signal, handler);
  struct sigaction now {};
  return sigaction(signal, nullptr, &now) == 0 ? now.sa_handler : SIG_ERR;
}

}  // namespace kernlift::os
