#pragma once

#include <jni.h>

#include <functional>
#include <memory>

#include "native/jvm/classes/class_directory.h"
#include "native/jvm/launch/reading.h"
#include "native/runtime/base/outcome.h"

namespace kernlift::jvm {

/// Reads a kernel and launches it once. After a fault it gives the classes of the translation that ran. By
/// then it holds no lock and no array, since the user's code may run next.
using LaunchAttempt = std::function<std::shared_ptr<const ClassDirectory>(runtime::Outcome&, int restarts)>;

/// Makes attempts until none stops with `Fault::uninitialised_class`, and initialises that class after each
/// one that does. What an initialiser throws becomes the exception of the work item that needed the class.
/// An attempt that throws `ReadingOutdated` is repeated too, with a count of those, and so is one that
/// leaves an `Outcome::next_pass`. Gives what `NewOutcome` does.
jobject LaunchWithRestarts(JNIEnv* env, const LaunchAttempt& attempt);

/// Gives a refusal if only Java can keep this launch in order with other threads.
std::optional<Diagnostic> ObstacleToLaunch(Reading& reading);

/// A restart runs the initialiser before all of the launch. Gives a refusal if Java could tell that from the
/// order in which the item did things.
std::optional<Diagnostic> ObstacleToRestart(const Fault& fault, int32_t passes);

}  // namespace kernlift::jvm
