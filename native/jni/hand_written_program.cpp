// The native methods of dev.kernlift.internal.launch.HandWrittenProgram.

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "native/binding/program.h"
#include "native/jvm/base/support.h"
#include "native/jvm/buffers/java_buffers.h"
#include "native/jvm/launch/launch_objects.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

binding::Program& ProgramAt(jlong handle) { return *FromHandle<binding::Program>(handle); }

jobject NewEntry(JNIEnv* env, const binding::Entry& entry) {
  std::vector<std::string> texts{entry.name, std::to_string(entry.max_group_size)};
  for (const binding::Declaration& parameter : entry.parameters) {
    texts.insert(texts.end(), {parameter.space, parameter.type, parameter.name});
  }
  return NewStrings(env, texts);
}

/// `words` has the kind, the size and the bits of each argument.
std::vector<binding::Argument> ReadArguments(JNIEnv* env, jobjectArray names, jlongArray words,
                                             jobjectArray arrays) {
  std::vector<binding::Argument> arguments;
  for (jsize i = 0; i < env->GetArrayLength(names); ++i) {
    std::array<jlong, 3> own{};
    env->GetLongArrayRegion(words, i * static_cast<jsize>(own.size()), own.size(), own.data());
    CheckJava(env);
    jobject array = env->GetObjectArrayElement(arrays, i);
    arguments.push_back({.kind = static_cast<binding::Argument::Kind>(own[0]),
                         .name = ToUtf8(env, static_cast<jstring>(env->GetObjectArrayElement(names, i))),
                         .bytes = static_cast<size_t>(own[1]),
                         .bits = static_cast<uint64_t>(own[2]),
                         .array = array == nullptr ? nullptr : BufferOf(env, array)});
  }
  return arguments;
}

LaunchPlan PlanOf(const LaunchFacts& facts) {
  LaunchPlan plan{.dimensions = facts.dimensions};
  for (size_t i = 0; i < plan.global.size(); ++i) {
    plan.global.at(i) = static_cast<size_t>(facts.global.at(i));
    plan.local.at(i) = static_cast<size_t>(facts.local.at(i));
  }
  return plan;
}

}  // namespace

extern "C" JNIEXPORT jlong JNICALL Java_dev_kernlift_internal_launch_HandWrittenProgram_build(
    JNIEnv* env, jclass /*type*/, jint device, jstring source, jlong private_bytes) {
  return Guarded(env, [&]() -> jlong {
    Result<binding::Program> program =
        binding::Program::Build(DeviceAt(device), ToUtf8(env, source), static_cast<uint64_t>(private_bytes));
    if (program) return reinterpret_cast<jlong>(new binding::Program(std::move(*program)));
    ThrowDiagnostics(env, program.errors());
    return 0;
  });
}

extern "C" JNIEXPORT jobjectArray JNICALL
Java_dev_kernlift_internal_launch_HandWrittenProgram_describe(JNIEnv* env, jclass /*type*/, jlong program) {
  return Guarded(
      env, [&] { return NewArray(env, "[Ljava/lang/String;", ProgramAt(program).entries(), NewEntry); });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_HandWrittenProgram_run(
    JNIEnv* env, jclass /*type*/, jlong program, jint entry, jintArray encoded, jobjectArray names,
    jlongArray words, jobjectArray arrays, jobject report) {
  Guarded(env, [&] {
    const LocalFrame frame(env, 4 * env->GetArrayLength(names) + 16);
    LaunchRequest request;
    ReadRequest(env, encoded, request);
    const std::vector<binding::Argument> arguments = ReadArguments(env, names, words, arrays);
    WriteOutcome(
        env,
        ProgramAt(program).Run(static_cast<size_t>(entry), PlanOf(request.facts), arguments, request.mode),
        nullptr, report);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_HandWrittenProgram_free(JNIEnv* /*env*/,
                                                                                            jclass /*type*/,
                                                                                            jlong program) {
  delete &ProgramAt(program);
}

}  // namespace kernlift::jni
