// Puts back the signal handlers that a driver has replaced, on POSIX systems.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "native/os/driver_libraries.h"
#include "native/os/os.h"
#include "native/os/signal_shields.h"

namespace kernlift::os {
namespace {

/// The JVM handles these from its start, and turns them into Java's exceptions.
constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL};

std::array<struct sigaction, kClassicSignals> noted_handlers;

struct Change {
  int signal = 0;
  struct sigaction action {};
  /// The library of the new handler. It is empty where that says nothing of who installed it: for `SIG_DFL`,
  /// `SIG_IGN`, generated code and the C library's functions.
  std::string library;
};

bool IsFault(int signal) { return std::ranges::count(kFaultSignals, signal) > 0; }

std::vector<Change> FindChanges() {
  std::vector<Change> changes;
  for (int signal = 1; signal < kClassicSignals; ++signal) {
    struct sigaction now {};
    sigaction(signal, nullptr, &now);
    if (now.sa_handler == noted_handlers[signal].sa_handler) continue;
    const std::string library = FileContaining(reinterpret_cast<const void*>(now.sa_handler));
    const bool is_c_library = library == FileContaining(reinterpret_cast<const void*>(&std::atoi));
    changes.push_back({signal, now, is_c_library ? "" : library});
  }
  return changes;
}

bool IsByDriver(const Change& change, const std::vector<Change>& changes) {
  // The JVM cannot run without its handlers for faults, so no program gives them up.
  if (change.library.empty()) return IsFault(change.signal);
  if (IsDriverLibrary(change.library)) return true;
  // Where a driver's library may be unknown, it gives itself away by taking a fault from the JVM.
  return !AreAllDriversWatched() && std::ranges::any_of(changes, [&](const Change& other) {
    return other.library == change.library && IsFault(other.signal);
  });
}

}  // namespace

void FreezeSignalHandlers() {
  are_handlers_frozen = true;
  for (int signal = 1; signal < kClassicSignals; ++signal)
    sigaction(signal, nullptr, &noted_handlers[signal]);
}

void RestoreSignalHandlers() {
  const std::vector<Change> changes = FindChanges();
  for (const Change& change : changes) {
    if (IsByDriver(change, changes)) {
      sigaction(change.signal, &noted_handlers[change.signal], nullptr);
    } else {
      noted_handlers[change.signal] = change.action;
    }
  }
}

void ThawSignalHandlers() { are_handlers_frozen = false; }

}  // namespace kernlift::os
