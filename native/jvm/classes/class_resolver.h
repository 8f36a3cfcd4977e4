#pragma once

#include <jni.h>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "native/jvm/classes/class_directory.h"
#include "translator/support/diagnostic.h"

namespace kernlift::jvm {

/// Binds class names during a translation. The JVM resolves a name through the loader of the class whose code
/// uses it, and a plugin's loader may hide a class of its parent's. The translator knows one class by a name,
/// so all the code that it translates must agree.
class ClassResolver {
 public:
  ClassResolver(JNIEnv* env, ClassDirectory& classes) : env_(env), classes_(classes) {}

  void NoteUse(const std::string& user, const std::string& name);
  /// What the name means to its users so far, or null.
  Local<jclass> Resolve(const std::string& name);

  /// A refusal, if a user means another class by a name than the one that it is bound to.
  std::optional<Diagnostic> FindClash() const;

 private:
  /// None if one loader has made all the classes, since they cannot disagree.
  std::set<std::string> UsersOf(const std::string& name) const;
  Local<jclass> MeaningTo(const std::string& user, const std::string& name) const;

  JNIEnv* env_;
  ClassDirectory& classes_;
  /// An array counts as the class of its innermost elements.
  std::map<std::string, std::set<std::string>> users_;
};

}  // namespace kernlift::jvm
