#include "native/jvm/launch/java_exception.h"

#include <span>
#include <utility>
#include <vector>

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/support.h"
#include "native/jvm/launch/messages.h"
#include "translator/classfile/names.h"

namespace kernlift::jvm {
namespace {

jvalue ToArgument(JNIEnv* env, const ExceptionArgument& argument, char letter) {
  if (IsPrimitiveLetter(letter)) return ToValue(PrimitiveOf(letter), argument.pieces.at(0).bits);
  if (argument.is_null) return {.l = nullptr};
  return {.l = Checked(env, env->NewStringUTF(SpellText(env, argument.pieces).c_str()))};
}

/// Makes the exceptions of a recipe. Its references last as long as the caller's frame.
class ExceptionMaker {
 public:
  ExceptionMaker(JNIEnv* env, const ExceptionRecipe& recipe, const ClassDirectory& classes)
      : env_(env), classes_(classes), recipe_(recipe), rest_(recipe.arguments) {}

  jobject Run() {
    Construct(recipe_.class_name, recipe_.constructor, true);
    while (!rest_.empty()) {
      const ExceptionArgument& entry = Take();
      const ExceptionCause& description = entry.cause.value();
      jobject suppressed = ConstructWithStack(description, entry.pieces.at(0).bits != 0);
      if (suppressed != nullptr)
        Call(made_.at(description.suppressed_by.value()), "addSuppressed", "(Ljava/lang/Throwable;)V",
             suppressed);
    }
    return made_.front();
  }

 private:
  const ExceptionArgument& Take() {
    KL_INVARIANT(!rest_.empty());
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  /// Takes the constructor's arguments. An exception that does not exist is only counted, and is null.
  jobject Construct(const std::string& class_name, const std::string& descriptor, bool exists) {
    const size_t number = made_.size();
    made_.push_back(nullptr);
    std::vector<jvalue> arguments;
    for (const std::string& parameter : classfile::ParseSignature(descriptor).parameters) {
      const ExceptionArgument& argument = Take();
      if (argument.cause) {
        arguments.push_back({.l = ConstructWithStack(*argument.cause, exists)});
      } else if (exists) {
        arguments.push_back(ToArgument(env_, argument, parameter[0]));
      }
    }
    if (!exists) return nullptr;
    const Local<jclass> type = classes_.Find(env_, class_name);
    KL_INVARIANT(static_cast<bool>(type));
    jmethodID constructor = env_->GetMethodID(*type, "<init>", descriptor.c_str());
    jobject made = constructor == nullptr ? nullptr : env_->NewObjectA(*type, constructor, arguments.data());
    if (made == nullptr) {
      made = env_->ExceptionOccurred();
      env_->ExceptionClear();
    }
    return made_[number] = made;
  }

  jobject ConstructWithStack(const ExceptionCause& description, bool exists) {
    jobject made = Construct(description.class_name, description.constructor, exists);
    if (exists) {
      Call(made, "setStackTrace", "([Ljava/lang/StackTraceElement;)V",
           *Local<>(env_, NewStackTrace(env_, AsStackTrace(description.stack))));
    }
    return made;
  }

  void Call(jobject exception, const char* method, const char* descriptor, jobject argument) {
    env_->CallVoidMethod(exception, MethodOf(env_, exception, method, descriptor), argument);
    CheckJava(env_);
  }

  JNIEnv* env_;
  const ClassDirectory& classes_;
  const ExceptionRecipe& recipe_;
  std::span<const ExceptionArgument> rest_;
  std::vector<jobject> made_;  ///< By number.
};

}  // namespace

jthrowable NewException(JNIEnv* env, const ExceptionRecipe& recipe, const ClassDirectory& classes) {
  constexpr int kSpareReferences = 8;
  LocalFrame frame(env, static_cast<int>(recipe.arguments.size()) + kSpareReferences);
  return frame.Keep(static_cast<jthrowable>(ExceptionMaker(env, recipe, classes).Run()));
}

}  // namespace kernlift::jvm
