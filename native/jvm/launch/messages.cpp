#include "native/jvm/launch/messages.h"

#include <array>
#include <utility>

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/support.h"
#include "translator/classfile/boxes.h"
#include "translator/support/format.h"

namespace kernlift::jvm {
namespace {

/// As `String.format` prints it.
std::string SpellFormatted(JNIEnv* env, const TextPiece& piece) {
  const LocalFrame frame(env);
  jclass object = Checked(env, env->FindClass("java/lang/Object"));
  jclass string = Checked(env, env->FindClass("java/lang/String"));
  jmethodID format = Checked(
      env,
      env->GetStaticMethodID(string, "format", "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;"));
  const std::array<jvalue, 2> arguments{
      {{.l = Checked(env, env->NewStringUTF(piece.text.c_str()))},
       {.l = Checked(env, env->NewObjectArray(1, object, Box(env, piece)))}}};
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

/// As for `TextPiece::Role::kCall`.
std::string SpellCall(JNIEnv* env, const std::string& receiver, const std::string& method,
                      const std::vector<jvalue>& arguments) {
  const LocalFrame frame(env);
  jstring string = Checked(env, env->NewStringUTF(receiver.c_str()));
  const size_t descriptor = method.find('(');
  jmethodID id =
      MethodOf(env, string, method.substr(0, descriptor).c_str(), method.substr(descriptor).c_str());
  jobject result = nullptr;
  if (method.ends_with(';')) {
    result = env->CallObjectMethodA(string, id, arguments.data());
  } else if (method.ends_with('C')) {
    env->CallCharMethodA(string, id, arguments.data());
  } else {
    env->CallIntMethodA(string, id, arguments.data());
  }
  if (jthrowable thrown = env->ExceptionOccurred()) {
    env->ExceptionClear();
    result = Checked(
        env, env->CallObjectMethod(thrown, MethodOf(env, thrown, "getMessage", "()Ljava/lang/String;")));
  }
  return result == nullptr ? "null" : ToModifiedUtf8(env, static_cast<jstring>(result));
}

}  // namespace

jobject Box(JNIEnv* env, const TextPiece& piece) {
  const classfile::MemberName boxing = classfile::Boxing(piece.type.value());
  const Local<jclass> box(env, Checked(env, env->FindClass(boxing.owner.c_str())));
  jmethodID value_of =
      Checked(env, env->GetStaticMethodID(*box, boxing.name.c_str(), boxing.descriptor.c_str()));
  const jvalue value = ToValue(piece.type.value(), piece.bits);
  return Checked(env, env->CallStaticObjectMethodA(*box, value_of, &value));
}

void FillInHostStrings(const Snapshot& snapshot, ExceptionRecipe& recipe) {
  for (ExceptionArgument& argument : recipe.arguments) {
    for (TextPiece& piece : argument.pieces) {
      if (piece.role != TextPiece::Role::kHostString) continue;
      // An exception that was not suppressed after all has no meaningful row.
      const auto row = static_cast<int32_t>(piece.bits);
      const bool exists = row >= 0 && row < snapshot.RowCount(piece.node);
      piece = {exists ? ToModifiedUtf8(snapshot.env(), static_cast<jstring>(*snapshot.Row(piece.node, row)))
                      : ""};
    }
  }
}

std::string SpellText(JNIEnv* env, const std::vector<TextPiece>& pieces) {
  std::vector<std::string> texts(1);  // The whole, and then the receivers that have begun.
  std::vector<jvalue> arguments;
  for (const TextPiece& piece : pieces) {
    switch (piece.role) {
      case TextPiece::Role::kPrinted: texts.back() += Spell(env, piece); break;
      case TextPiece::Role::kReceiver: texts.emplace_back(); break;
      case TextPiece::Role::kArgument: arguments.push_back(ToValue(Primitive::kInt, piece.bits)); break;
      case TextPiece::Role::kCall: {
        const std::string result = SpellCall(env, texts.back(), piece.text, std::exchange(arguments, {}));
        texts.pop_back();
        texts.back() += result;
        break;
      }
      case TextPiece::Role::kHostString: KL_UNREACHABLE();
    }
  }
  return std::move(texts.front());
}

}  // namespace kernlift::jvm
