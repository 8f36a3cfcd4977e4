#include "native/jvm/classes/loaded_class.h"

#include <jvmti.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string>
#include <string_view>

#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/jvm/classes/class_rebuilder.h"
#include "native/os/lasting.h"
#include "translator/classfile/same_code.h"

namespace kernlift::jvm {
namespace {

struct Capture {
  std::string name;
  std::optional<std::vector<uint8_t>> bytes;
};

/// The hook runs on the thread that asks for the retransformation, and on any that loads a class meanwhile.
thread_local Capture* capture = nullptr;

// Only the name tells the classes apart. An agent, or the JDK for a named module, may load others on this
// thread during the retransformation, and HotSpot then gives the same `redefined` for those.
void JNICALL OnClassFile(jvmtiEnv* tool, JNIEnv* /*env*/, jclass redefined, jobject /*loader*/,
                         const char* name, jobject /*domain*/, jint length, const unsigned char* bytes,
                         jint* new_length, unsigned char** new_bytes) noexcept {
  if (capture == nullptr || redefined == nullptr || name == nullptr || capture->name != name) return;
  try {
    capture->bytes.emplace(bytes, bytes + length);
  } catch (const std::bad_alloc&) {
    capture->bytes.reset();
  }
  // A retransformation that succeeds stops every thread and discards compiled code. Handing back something
  // that is no class file makes the JVM drop it instead.
  if (tool->Allocate(1, new_bytes) != JVMTI_ERROR_NONE) return;
  **new_bytes = 0;
  *new_length = 1;
}

/// Made only at the first translation, since a JVM with a tool switches virtual threads more slowly.
jvmtiEnv* CreateTool(JNIEnv* env) {
  JavaVM* vm = nullptr;
  void* created = nullptr;
  if (env->GetJavaVM(&vm) != JNI_OK || vm->GetEnv(&created, JVMTI_VERSION_1_2) != JNI_OK) return nullptr;
  auto* tool = static_cast<jvmtiEnv*>(created);
  jvmtiCapabilities reading{};
  reading.can_get_bytecodes = reading.can_get_constant_pool = 1;
  reading.can_get_line_numbers = reading.can_get_source_file_name = 1;
  tool->AddCapabilities(&reading);
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassFileLoadHook = OnClassFile;
  tool->SetEventCallbacks(&callbacks, sizeof callbacks);
  os::AtUnload(os::Layer::kAboveDevices, [tool] { tool->DisposeEnvironment(); });
  return tool;
}

/// Null where the JVM has no JVMTI.
jvmtiEnv* Tool(JNIEnv* env) {
  static jvmtiEnv* const tool = CreateTool(env);
  return tool;
}

std::optional<std::vector<uint8_t>> Retransform(jvmtiEnv* tool, jclass type) {
  jboolean is_modifiable = JNI_FALSE;
  jvmtiCapabilities retransforming{};
  retransforming.can_retransform_classes = 1;
  if (tool->IsModifiableClass(type, &is_modifiable) != JVMTI_ERROR_NONE || is_modifiable == JNI_FALSE ||
      tool->AddCapabilities(&retransforming) != JVMTI_ERROR_NONE) {
    return std::nullopt;
  }
  const std::optional<std::string> name = InternalNameOf(tool, type);
  if (!name) return std::nullopt;
  Capture result{.name = *name};
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  capture = &result;
  tool->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  tool->RetransformClasses(1, &type);
  tool->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  capture = nullptr;
  return std::move(result.bytes);
}

std::optional<classfile::ClassFile> Parse(const std::optional<std::vector<uint8_t>>& bytes) {
  if (!bytes) return std::nullopt;
  Result<classfile::ClassFile> parsed = classfile::ParseClass(*bytes);
  return parsed ? std::optional(std::move(*parsed)) : std::nullopt;
}

// HotSpot never frees its copy of a class whose retransformation it has dropped. Most of what is read belongs
// to the JDK or to Kernlift, whose files nobody edits, so for those equal instructions are proof enough.
bool IsPlatformClass(std::string_view name) {
  constexpr auto kPackages = std::to_array<std::string_view>(
      {"java/", "com/aparapi/", "com/amd/aparapi/", "dev/kernlift/internal/"});
  return std::ranges::any_of(kPackages, [&](std::string_view each) { return name.starts_with(each); });
}

// A retransformation gives a whole class file, but agents that can retransform make their changes anew for
// it, and may make others than they did to the loaded class. So the loaded instructions have the last word.
std::optional<std::vector<uint8_t>> ChooseClassBytes(JNIEnv* env, jclass type,
                                                     const std::optional<std::vector<uint8_t>>& file) {
  jvmtiEnv* tool = Tool(env);
  if (tool == nullptr) return file;
  const std::optional<classfile::ClassFile> loaded = Parse(RebuildInstructions(tool, env, type));
  if (loaded && IsPlatformClass(loaded->name)) {
    const std::optional<classfile::ClassFile> stored = Parse(file);
    if (stored && classfile::HasSameCode(*stored, *loaded)) return file;
  }
  const std::optional<std::vector<uint8_t>> retransformed = Retransform(tool, type);
  if (!loaded) return retransformed ? retransformed : file;
  std::optional<classfile::ClassFile> annotated;
  for (const auto* bytes : {&retransformed, &file}) {
    std::optional<classfile::ClassFile> candidate = Parse(*bytes);
    if (candidate && classfile::HasSameCode(*candidate, *loaded)) return *bytes;
    if (!annotated) annotated = std::move(candidate);
  }
  return RebuildClass(tool, env, type, annotated ? *annotated : *loaded);
}

}  // namespace

std::optional<std::vector<uint8_t>> LoadedClassBytes(JNIEnv* env, jclass type,
                                                     const std::optional<std::vector<uint8_t>>& file) {
  std::optional<std::vector<uint8_t>> bytes = ChooseClassBytes(env, type, file);
  // The JVM keeps a class's source map only for a debugger.
  return bytes && file ? classfile::WithSourceMapOf(std::move(*bytes), *file) : bytes;
}

bool HasToolInterface(JNIEnv* env) { return Tool(env) != nullptr; }

int32_t IdentityHashOf(JNIEnv* env, jobject object) {
  jint hash = 0;
  jvmtiEnv* tool = Tool(env);
  if (tool != nullptr && tool->GetObjectHashCode(object, &hash) == JVMTI_ERROR_NONE) return hash;
  static const KnownClass kSystem(env, "java/lang/System");
  static jmethodID method = kSystem.StaticMethod(env, "identityHashCode", "(Ljava/lang/Object;)I");
  return Checked(env, env->CallStaticIntMethod(*kSystem, method, object));
}

std::optional<ClassState> SettledStateOf(JNIEnv* env, jclass type) {
  jvmtiEnv* tool = Tool(env);
  jint status = 0;
  if (tool == nullptr || tool->GetClassStatus(type, &status) != JVMTI_ERROR_NONE)
    return ClassState::kInitialised;
  if ((status & JVMTI_CLASS_STATUS_ERROR) != 0) return ClassState::kFailed;
  if ((status & JVMTI_CLASS_STATUS_INITIALIZED) != 0) return ClassState::kInitialised;
  return std::nullopt;
}

}  // namespace kernlift::jvm
