#include "native/jni/java_exception.h"

#include <vector>

#include "native/jni/primitives.h"
#include "native/jni/support.h"
#include "translator/classfile/names.h"
#include "translator/support/format.h"

namespace kernlift::jni {
namespace {

/// As Java prints it.
std::string Spell(JNIEnv* env, const TextPiece& piece) {
  if (!piece.type) return piece.text;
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

}  // namespace

jthrowable NewException(JNIEnv* env, const ExceptionRecipe& recipe, const ClassDirectory& classes) {
  const std::vector<std::string> parameters = classfile::ParseSignature(recipe.constructor).parameters;
  KL_INVARIANT(parameters.size() == recipe.arguments.size());
  const Local<jclass> type = classes.Find(env, recipe.class_name);
  KL_INVARIANT(static_cast<bool>(type));
  LocalFrame frame(env, static_cast<int>(parameters.size()) + 2);
  std::vector<jvalue> arguments;
  arguments.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i)
    arguments.push_back(ToArgument(env, recipe.arguments[i], parameters[i][0]));
  jmethodID constructor = env->GetMethodID(*type, "<init>", recipe.constructor.c_str());
  jobject made = constructor == nullptr ? nullptr : env->NewObjectA(*type, constructor, arguments.data());
  if (made == nullptr) {
    made = env->ExceptionOccurred();
    env->ExceptionClear();
  }
  return frame.Keep(static_cast<jthrowable>(made));
}

}  // namespace kernlift::jni
