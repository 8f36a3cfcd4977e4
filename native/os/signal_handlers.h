#pragma once

#include <csignal>

/// What drivers call in place of the C library's functions, on POSIX systems. Between `FreezeSignalHandlers`
/// and `ThawSignalHandlers` each reports the current handler and changes nothing. They may run in a signal
/// handler, so they take no lock.
namespace kernlift::os {

using SignalHandler = void (*)(int);

int ShieldedSigaction(int signal, const struct sigaction* action, struct sigaction* old);
SignalHandler ShieldedSignal(int signal, SignalHandler handler);

}  // namespace kernlift::os
