#pragma once

#include <jni.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "native/jni/references.h"

namespace kernlift::jni {

/// What the class names of one translation stand for. It keeps no class or loader alive.
class ClassDirectory {
 public:
  /// Gives the class of an object that the kernel reaches a name of its own, spelt as in class files.
  /// Needs: a class not yet added.
  std::string Add(JNIEnv* env, jclass type);

  /// An added class, or else one that the loader of an added class knows. Null if there is none. It is not
  /// initialised.
  Local<jclass> Find(JNIEnv* env, const std::string& name) const;

  /// Notes that the translation depends on the class's present code. Call it before reading that code.
  void Watch(JNIEnv* env, jclass type);
  /// Promises that whoever calls `IsOutdated` holds this class.
  void NoteHeld(JNIEnv* env, jclass type);
  /// Whether a watched class has been given other code since, as JShell and debuggers do.
  bool IsOutdated(JNIEnv* env) const;

 private:
  struct Watched {
    Weak type;
    jint redefinitions;
    bool is_held = false;  ///< A held class keeps it loaded.
  };

  jfieldID redefinitions_ = nullptr;
  std::vector<Watched> watched_;
  std::map<std::string, Weak> added_;
  /// An added class for each loader, the kernel's first.
  std::vector<Weak> contexts_;
};

/// The class's file, or what the JVM loaded where there is no file or it may hold something else.
std::optional<std::vector<uint8_t>> ReadClass(JNIEnv* env, jclass type);

/// Whether this thread is inside the class's static initialiser.
bool IsInitialising(JNIEnv* env, jclass type);

}  // namespace kernlift::jni
