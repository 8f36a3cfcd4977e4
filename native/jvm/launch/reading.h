#pragma once

#include <jni.h>

#include <atomic>
#include <memory>

#include "native/jvm/launch/launch_objects.h"
#include "native/jvm/objects/layout.h"
#include "native/jvm/objects/snapshot.h"
#include "native/runtime/compile/executable.h"

namespace kernlift::jvm {

/// A kernel class translated for one shape.
struct Specialisation {
  std::unique_ptr<runtime::Executable> executable;
  std::shared_ptr<const Layout> layout;
  std::shared_ptr<const ClassDirectory> classes;
  /// The `Fault::bailout` of the first launch whose loop ran out of steps. No later launch is tried.
  std::unique_ptr<std::atomic<const Diagnostic*>> wait = std::make_unique<std::atomic<const Diagnostic*>>();
};

/// A kernel object read for the specialisation whose shape it has. A lasting one can be put aside, and serves
/// again for any kernel that reaches the same arrays in the same way; meanwhile it keeps no object alive.
class Reading final : private runtime::RequestSource {
 public:
  /// It is lasting if that is wanted and the snapshot allows it.
  Reading(std::shared_ptr<const Specialisation> specialisation, std::unique_ptr<Snapshot> snapshot,
          bool should_last);
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  const Specialisation& specialisation() const { return *specialisation_; }
  const Snapshot& snapshot() const { return *snapshot_; }
  /// Has the kernel's scalars and buffers.
  LaunchRequest& request() { return request_; }
  /// Adds the range and the options, as `ReadRequest` does.
  LaunchRequest& CompleteRequest(JNIEnv* env, jintArray encoded);

  /// Lets go of the objects, and says whether `Resume` may follow.
  bool Suspend();
  /// Reads another kernel, or the same again. After a no this is of no more use.
  bool Resume(JNIEnv* env, jobject kernel);

 private:
  bool HasSameObjects() const override;
  bool HasSameVolatiles() const override { return HasSameScalars(*snapshot_, true); }
  /// Among the volatile scalars, or among the others.
  bool HasSameScalars(const Snapshot& now, bool is_volatile) const;

  std::shared_ptr<const Specialisation> specialisation_;
  std::unique_ptr<Snapshot> snapshot_;
  bool is_lasting_;
  bool is_resumed_ = false;
  LaunchRequest request_;
};

}  // namespace kernlift::jvm
