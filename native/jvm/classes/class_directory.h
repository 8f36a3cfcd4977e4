#pragma once

#include <jni.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "native/jvm/base/references.h"
#include "translator/types/host.h"

namespace kernlift::jvm {

/// What the class names of one translation stand for. It keeps no class or loader alive.
class ClassDirectory {
 public:
  /// Gives the class of an object that the kernel reaches a name of its own, spelt as in class files.
  std::string Add(JNIEnv* env, jclass type);
  /// Needs: the name stands for no class yet.
  void Bind(JNIEnv* env, const std::string& name, jclass type);
  const std::map<std::string, Weak>& bound() const { return bound_; }
  /// Whether the bound classes, apart from the JDK's, come from more than one loader.
  bool HasSeveralLoaders() const { return contexts_.size() > 1; }

  /// A bound class, or else one that the loader of a bound class knows. Null if there is none. It is not
  /// initialised.
  Local<jclass> Find(JNIEnv* env, const std::string& name) const;

  /// Notes that the translation depends on the class's present code. Call it before reading that code.
  void Watch(JNIEnv* env, jclass type);
  /// Promises that whoever calls `IsOutdated` holds this class.
  void NoteHeld(JNIEnv* env, jclass type);
  /// Notes that the translation's work items stop at this class, since it is not initialised.
  void NoteUninitialised(JNIEnv* env, jclass type);
  /// Notes that the translation uses a class that this thread is initialising, for which others must wait.
  void NoteInitialising(JNIEnv* env, jclass type);
  /// Whether a watched class has been given other code since, as JShell and debuggers do, or what was noted
  /// of a class's initialisation no longer holds for this thread.
  bool IsOutdated(JNIEnv* env) const;

 private:
  struct Watched {
    Weak type;
    jint redefinitions;
    bool is_held = false;  ///< A held class keeps it loaded.
  };

  std::vector<Watched> watched_;
  std::vector<Weak> uninitialised_;
  std::vector<Weak> initialising_;
  std::map<std::string, Weak> bound_;
  /// A bound class for each loader but the JDK's, the kernel's first.
  std::vector<Weak> contexts_;
};

/// The class that the code of `referrer` means by a name, not initialised; or null.
Local<jclass> ResolveClass(JNIEnv* env, const std::string& name, jobject referrer);

/// How often a class has been given other code. It stays 0 on a JVM that does not tell.
jint CountRedefinitions(JNIEnv* env, jclass type);

/// A class file for the code that the JVM runs.
std::optional<std::vector<uint8_t>> ReadClass(JNIEnv* env, jclass type);

/// It does not initialise the class.
ClassState StateOfClass(JNIEnv* env, jclass type);
/// Initialises the class, or waits for the thread that is doing so. Gives what that threw, or null.
Local<jthrowable> Initialise(JNIEnv* env, jclass type);

}  // namespace kernlift::jvm
