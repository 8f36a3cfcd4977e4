#include "native/driver/signal_guard.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace kernlift::driver {
namespace {

constexpr int kClassicSignals = 32;

std::mutex mutex;
std::atomic<int> guards = 0;
/// Taken by the first of overlapping guards. A later one could already see a driver's handlers.
std::array<struct sigaction, kClassicSignals> saved;

void Save() {
  for (int signal = 1; signal < kClassicSignals; ++signal) sigaction(signal, nullptr, &saved[signal]);
}

void Restore() {
  for (int signal = 1; signal < kClassicSignals; ++signal) {
    struct sigaction now {};
    sigaction(signal, nullptr, &now);
    if (now.sa_handler != saved[signal].sa_handler) sigaction(signal, &saved[signal], nullptr);
  }
}

/// Stands in for a driver's `sigaction`. It may run in a signal handler, so it takes no lock.
int ShieldedSigaction(int signal, const struct sigaction* action, struct sigaction* old) {
  return sigaction(signal, guards > 0 && signal < kClassicSignals ? nullptr : action, old);
}

}  // namespace

void SignalGuard::ShieldFromModulesBut(const Modules& before) {
  RedirectImport("sigaction", reinterpret_cast<void*>(&ShieldedSigaction), before);
}

SignalGuard::SignalGuard() {
  const std::lock_guard lock(mutex);
  if (guards++ == 0) Save();
}

SignalGuard::~SignalGuard() {
  const std::lock_guard lock(mutex);
  Restore();
  --guards;
}

}  // namespace kernlift::driver
