#include "native/jvm/classes/class_directory.h"

#include <algorithm>

#include "native/jvm/base/support.h"
#include "native/jvm/classes/loaded_class.h"
#include "native/os/lasting.h"
#include "translator/support/format.h"
#include "translator/support/recent_cache.h"

namespace kernlift::jvm {
namespace {

constexpr const char* kClassFiles = "dev/kernlift/internal/upcall/ClassFiles";

// The ids are looked up at each call. Caching them behind a C++ lock would have that lock held while a class
// is initialised, and none of this is on the path of a repeated launch.
template <typename Value, typename... Arguments>
Value CallClassFiles(JNIEnv* env, Value (JNIEnv::*call)(jclass, jmethodID, ...), const char* name,
                     const char* descriptor, Arguments... arguments) {
  const Local<jclass> files(env, Checked(env, env->FindClass(kClassFiles)));
  jmethodID method = Checked(env, env->GetStaticMethodID(*files, name, descriptor));
  return Checked(env, (env->*call)(*files, method, arguments...));
}

bool AskOfClass(JNIEnv* env, const char* question, jclass type) {
  return CallClassFiles(env, &JNIEnv::CallStaticBooleanMethod, question, "(Ljava/lang/Class;)Z", type) !=
         JNI_FALSE;
}

void LinkClass(JNIEnv* env, jclass type) {
  const Local<jclass> files(env, Checked(env, env->FindClass(kClassFiles)));
  jmethodID link = Checked(env, env->GetStaticMethodID(*files, "link", "(Ljava/lang/Class;)V"));
  env->CallStaticVoidMethod(*files, link, type);
  CheckJava(env);
}

bool ShareLoader(JNIEnv* env, jobject one, jobject other) {
  return CallClassFiles(env, &JNIEnv::CallStaticBooleanMethod, "shareLoader",
                        "(Ljava/lang/Class;Ljava/lang/Class;)Z", one, other) != JNI_FALSE;
}

std::optional<std::vector<uint8_t>> FileBytes(JNIEnv* env, jclass type) {
  const Local<jbyteArray> file(
      env, CallClassFiles(env, &JNIEnv::CallStaticObjectMethod, "read", "(Ljava/lang/Class;)[B", type));
  if (!file) return std::nullopt;
  const std::string bytes = ToBytes(env, *file);
  return std::vector<uint8_t>(bytes.begin(), bytes.end());
}

struct KnownCode {
  Weak type;
  jint redefinitions = 0;
  std::vector<uint8_t> bytes;
};

}  // namespace

Local<jclass> ResolveClass(JNIEnv* env, const std::string& name, jobject referrer) {
  const Local<> text(env, Checked(env, env->NewStringUTF(name.c_str())));
  return {env, CallClassFiles(env, &JNIEnv::CallStaticObjectMethod, "find",
                              "(Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Class;", *text, referrer)};
}

// It is reflection's own way to notice them.
jint CountRedefinitions(JNIEnv* env, jclass type) {
  static jfieldID count = [&] {
    jfieldID field =
        env->GetFieldID(*Local<jclass>(env, env->GetObjectClass(type)), "classRedefinedCount", "I");
    return ClearException(env) ? nullptr : field;
  }();
  return count == nullptr ? 0 : env->GetIntField(type, count);
}

std::string ClassDirectory::Add(JNIEnv* env, jclass type) {
  const Local<jstring> text(env, CallClassFiles(env, &JNIEnv::CallStaticObjectMethod, "nameOf",
                                                "(Ljava/lang/Class;)Ljava/lang/String;", type));
  const std::string plain = ToModifiedUtf8(env, *text);
  std::string name = plain;
  for (int count = 2; bound_.contains(name); ++count) {
    if (bound_.at(name).Is(env, type)) return name;
    // An array's name must stay a descriptor.
    name = plain.ends_with(';') ? Format("{}#{};", plain.substr(0, plain.size() - 1), count)
                                : Format("{}#{}", plain, count);
  }
  Bind(env, name, type);
  return name;
}

void ClassDirectory::Bind(JNIEnv* env, const std::string& name, jclass type) {
  bound_.emplace(name, Weak(env, type));
  if (name.starts_with("java/") || AskOfClass(env, "isOfJdk", type)) return;
  const bool has_known_loader = std::ranges::any_of(
      contexts_, [&](const Weak& context) { return ShareLoader(env, *context.Lock(env), type); });
  if (!has_known_loader) contexts_.emplace_back(env, type);
}

Local<jclass> ClassDirectory::Find(JNIEnv* env, const std::string& name) const {
  if (const auto known = bound_.find(name); known != bound_.end()) return known->second.Lock<jclass>(env);
  for (const Weak& weak : contexts_) {
    const Local<> context = weak.Lock(env);
    if (!context) continue;
    if (Local<jclass> found = ResolveClass(env, name, *context)) return found;
  }
  return {env, nullptr};
}

void ClassDirectory::Watch(JNIEnv* env, jclass type) {
  if (!AskOfClass(env, "isHidden", type))
    watched_.push_back({Weak(env, type), CountRedefinitions(env, type)});
}

void ClassDirectory::NoteHeld(JNIEnv* env, jclass type) {
  for (Watched& watched : watched_) {
    const Local<jclass> other = watched.type.Lock<jclass>(env);
    watched.is_held |=
        other && (env->IsAssignableFrom(type, *other) != JNI_FALSE || ShareLoader(env, type, *other));
  }
}

void ClassDirectory::NoteUninitialised(JNIEnv* env, jclass type) { uninitialised_.emplace_back(env, type); }

void ClassDirectory::NoteInitialising(JNIEnv* env, jclass type) { initialising_.emplace_back(env, type); }

bool ClassDirectory::IsOutdated(JNIEnv* env) const {
  for (const Weak& weak : uninitialised_) {
    const Local<jclass> type = weak.Lock<jclass>(env);
    if (type && SettledStateOf(env, *type)) return true;
  }
  for (const Weak& weak : initialising_) {
    const Local<jclass> type = weak.Lock<jclass>(env);
    const ClassState state = type ? StateOfClass(env, *type) : ClassState::kInitialised;
    if (state == ClassState::kUninitialised || state == ClassState::kFailed) return true;
  }
  return std::ranges::any_of(watched_, [&](const Watched& watched) {
    const Local<> held = watched.is_held ? Local<>(env, nullptr) : watched.type.Lock(env);
    jobject type = watched.is_held ? watched.type.Peek() : *held;
    return type != nullptr && CountRedefinitions(env, static_cast<jclass>(type)) != watched.redefinitions;
  });
}

std::optional<std::vector<uint8_t>> ReadClass(JNIEnv* env, jclass type) {
  // Asking HotSpot for a class's code may cost as much memory as the class has, for good.
  constexpr size_t kRememberedClasses = 1024;
  static auto& remembered = os::Lasting(new RecentCache<KnownCode>(kRememberedClasses));
  const bool is_of_jdk = AskOfClass(env, "isOfJdk", type);
  std::optional<std::vector<uint8_t>> file = is_of_jdk ? FileBytes(env, type) : std::nullopt;
  if (file) return file;
  const jint redefinitions = CountRedefinitions(env, type);
  const auto known = remembered.Find(
      [&](const auto& each) { return each->type.Is(env, type) && each->redefinitions == redefinitions; });
  if (known) return known->bytes;

  if (!is_of_jdk) file = FileBytes(env, type);
  LinkClass(env, type);
  std::optional<std::vector<uint8_t>> bytes = Checked(env, LoadedClassBytes(env, type, file));
  remembered.RemoveIf([&](const auto& each) { return each->type.IsGone(env) || each->type.Is(env, type); });
  if (bytes)
    remembered.Put(std::make_shared<const KnownCode>(KnownCode{Weak(env, type), redefinitions, *bytes}));
  return bytes;
}

ClassState StateOfClass(JNIEnv* env, jclass type) {
  if (const std::optional<ClassState> settled = SettledStateOf(env, type)) return *settled;
  return AskOfClass(env, "isInitialising", type) ? ClassState::kInitialising : ClassState::kUninitialised;
}

Local<jthrowable> Initialise(JNIEnv* env, jclass type) {
  return {env, CallClassFiles(env, &JNIEnv::CallStaticObjectMethod, "initialise",
                              "(Ljava/lang/Class;)Ljava/lang/Error;", type)};
}

}  // namespace kernlift::jvm
