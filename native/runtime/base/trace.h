#pragma once

#include <cstdint>
#include <string_view>

namespace kernlift::runtime {

/// What a profiler is told of, in the order of Java's `Activity`.
enum class Activity : uint8_t { kTranslation, kBuild, kCopyIn, kLaunch, kCopyOut };

/// Times activities on the thread that does them. It may run Java code, and throws nothing.
class Tracer {
 public:
  virtual ~Tracer() = default;
  /// Null if nobody wants this activity.
  virtual void* Begin(Activity activity) = 0;
  virtual void End(void* begun, int64_t amount, std::string_view detail) = 0;
  /// Frees what `Begin` gave, ended or not.
  virtual void Forget(void* begun) = 0;
};

/// Sets the process's tracer, which must never be destroyed; null for none.
void SetTracer(Tracer* tracer);

/// One activity, from now until `End`. Without that call it leaves no trace. With no tracer it costs one
/// load. Needs: the thread's own stack, and no JNI critical section open, at both ends.
class Traced {
 public:
  explicit Traced(Activity activity);
  ~Traced();
  Traced(const Traced&) = delete;
  Traced& operator=(const Traced&) = delete;

  /// Whether anybody listens. Only then is it worth waiting for the device, so that the time is this
  /// activity's.
  explicit operator bool() const { return begun_ != nullptr; }
  /// `amount` counts refusals, variants built, bytes or work items; `detail` names the arrays of a copy.
  void End(int64_t amount, std::string_view detail = {}) const;

 private:
  Tracer* tracer_;
  void* begun_;
};

}  // namespace kernlift::runtime
