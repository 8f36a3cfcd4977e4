#pragma once

#include "native/driver/imports.h"

namespace kernlift::driver {

/// Puts the process's signal handlers back when it goes out of scope. The JVM turns SIGSEGV and SIGFPE into
/// Java exceptions, and drivers replace its handlers with their own.
///
/// Hold one around whatever may start a driver or its compiler: discovery, making a context or queue, a
/// build, and a kernel's first launch up to its end. Guards may nest, and overlap on several threads. One
/// costs about sixty system calls, so keep it off the path of a repeated launch.
class SignalGuard {
 public:
  SignalGuard();
  ~SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;

  /// Putting handlers back is too late for other threads: under PoCL's, their `100 / 0` gives 100. So the
  /// libraries loaded since `before` are kept from changing a handler at all while any guard is held.
  static void ShieldFromModulesBut(const Modules& before);
};

}  // namespace kernlift::driver
