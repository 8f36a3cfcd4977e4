#pragma once

#include <jni.h>

#include <array>
#include <optional>
#include <vector>

#include "native/jvm/launch/reading.h"
#include "native/runtime/base/outcome.h"

/// Makes the calls of `PrintStream` that the work items of a launch have logged.
namespace kernlift::jvm {

/// Says why the launch must start again in Java, if its log has a call that would throw.
/// Only there can a work item get that exception.
std::optional<Diagnostic> ObstacleToPrinting(Reading& reading);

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
