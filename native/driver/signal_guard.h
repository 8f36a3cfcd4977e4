#pragma once

namespace kernlift::driver {

/// Takes drivers' signal handlers out again when it goes out of scope. The JVM turns SIGSEGV and SIGFPE into
/// Java exceptions, and drivers replace its handlers with their own. Putting them back is too late for other
/// threads, where PoCL's make `100 / 0` give 100, so on Linux drivers cannot change one at all meanwhile. A
/// handler that the JVM, the program or a profiler installs meanwhile stays.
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
};

}  // namespace kernlift::driver
