#pragma once

#include <jni.h>

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "native/jvm/launch/reading.h"
#include "native/runtime/base/outcome.h"

/// Makes the calls of `PrintStream` that the work items of a launch have logged.
namespace kernlift::jvm {

/// Calls `launch`, and again with a larger log if the kernel printed more than fitted. Says why the
/// launch must start again in Java instead, if it prints too much or a format throws. Only an attempt whose
/// log can be printed leaves a trace.
std::optional<Diagnostic> LaunchWithLog(Reading& reading, runtime::Outcome& outcome,
                                        const std::function<void()>& launch);

class Printer {
 public:
  explicit Printer(JNIEnv* env) : env_(env) {}
  ~Printer();
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

  /// Empties the log, and prints it if the launch ran. A call that throws makes that the outcome, unless a
  /// work item has thrown.
  void Print(Reading& reading, runtime::Outcome& outcome);
  /// Gives such an exception to the Java form of that outcome.
  void PassOnError(jobject outcome) const;

 private:
  JNIEnv* env_;
  jobject error_ = nullptr;  ///< A global reference, since it outlasts the reading's frame.
  std::vector<Frame> path_;
  std::array<int32_t, 3> item_{};
};

}  // namespace kernlift::jvm
