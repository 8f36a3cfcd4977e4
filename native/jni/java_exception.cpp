#include "native/jni/java_exception.h"

#include <array>
#include <span>
#include <vector>

#include "native/jni/primitives.h"
#include "native/jni/support.h"
#include "translator/classfile/boxes.h"
#include "translator/classfile/names.h"
#include "translator/support/format.h"

namespace kernlift::jni {
namespace {

/// As `String.format` prints it.
std::string SpellFormatted(JNIEnv* env, const TextPiece& piece) {
  const LocalFrame frame(env);
  const classfile::MemberName boxing = classfile::Boxing(piece.type.value());
  jclass box = Checked(env, env->FindClass(boxing.owner.c_str()));
  jmethodID value_of =
      Checked(env, env->GetStaticMethodID(box, boxing.name.c_str(), boxing.descriptor.c_str()));
  const jvalue value = ToValue(piece.type.value(), piece.bits);
  jobject boxed = Checked(env, env->CallStaticObjectMethodA(box, value_of, &value));
  jclass string = Checked(env, env->FindClass("java/lang/String"));
  jmethodID format = Checked(
      env,
      env->GetStaticMethodID(string, "format", "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;"));
  const std::array<jvalue, 2> arguments{{{.l = Checked(env, env->NewStringUTF(piece.text.c_str()))},
                                         {.l = Checked(env, env->NewObjectArray(1, box, boxed))}}};
  return ToModifiedUtf8(env, static_cast<jstring>(Checked(
                                 env, env->CallStaticObjectMethodA(string, format, arguments.data()))));
}

/// As Java prints it.
std::string Spell(JNIEnv* env, const TextPiece& piece) {
  if (!piece.type) return piece.text;
  if (!piece.text.empty()) return SpellFormatted(env, piece);
  const LocalFrame frame(env);
  const bool is_narrow = *piece.type == Primitive::kByte || *piece.type == Primitive::kShort;
  const Primitive type = is_narrow ? Primitive::kInt : *piece.type;
  jclass string = Checked(env, env->FindClass("java/lang/String"));
  const std::string descriptor =
      Format("({})Ljava/lang/String;", kPrimitiveLetters.at(static_cast<size_t>(type)));
  jmethodID value_of = Checked(env, env->GetStaticMethodID(string, "valueOf", descriptor.c_str()));
  const jvalue value = ToValue(type, piece.bits);
  return ToModifiedUtf8(
      env, static_cast<jstring>(Checked(env, env->CallStaticObjectMethodA(string, value_of, &value))));
}

jvalue ToArgument(JNIEnv* env, const ExceptionArgument& argument, char letter) {
  if (IsPrimitiveLetter(letter)) return ToValue(PrimitiveOf(letter), argument.pieces.at(0).bits);
  if (argument.is_null) return {.l = nullptr};
  std::string text;
  for (const TextPiece& piece : argument.pieces) text += Spell(env, piece);
  return {.l = Checked(env, env->NewStringUTF(text.c_str()))};
}

/// Takes the constructor's arguments from the front of `rest`.
jthrowable Construct(JNIEnv* env, const std::string& class_name, const std::string& descriptor,
                     std::span<const ExceptionArgument>& rest, const ClassDirectory& classes) {
  const std::vector<std::string> parameters = classfile::ParseSignature(descriptor).parameters;
  const Local<jclass> type = classes.Find(env, class_name);
  KL_INVARIANT(static_cast<bool>(type));
  LocalFrame frame(env, 3 * static_cast<int>(parameters.size()) + 2);
  std::vector<jvalue> arguments;
  for (const std::string& parameter : parameters) {
    KL_INVARIANT(!rest.empty());
    const ExceptionArgument& argument = rest.front();
    rest = rest.subspan(1);
    if (!argument.cause) {
      arguments.push_back(ToArgument(env, argument, parameter[0]));
      continue;
    }
    jthrowable cause = Construct(env, argument.cause->class_name, argument.cause->constructor, rest, classes);
    jmethodID set_stack = Checked(env, env->GetMethodID(env->GetObjectClass(cause), "setStackTrace",
                                                        "([Ljava/lang/StackTraceElement;)V"));
    env->CallVoidMethod(cause, set_stack, NewStackTrace(env, argument.cause->stack));
    CheckJava(env);
    arguments.push_back({.l = cause});
  }
  jmethodID constructor = env->GetMethodID(*type, "<init>", descriptor.c_str());
  jobject made = constructor == nullptr ? nullptr : env->NewObjectA(*type, constructor, arguments.data());
  if (made == nullptr) {
    made = env->ExceptionOccurred();
    env->ExceptionClear();
  }
  return frame.Keep(static_cast<jthrowable>(made));
}

}  // namespace

jthrowable NewException(JNIEnv* env, const ExceptionRecipe& recipe, const ClassDirectory& classes) {
  std::span<const ExceptionArgument> arguments = recipe.arguments;
  return Construct(env, recipe.class_name, recipe.constructor, arguments, classes);
}

}  // namespace kernlift::jni
