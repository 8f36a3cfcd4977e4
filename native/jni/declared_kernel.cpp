// The native methods of dev.kernlift.internal.launch.DeclaredKernel.

#include <algorithm>

#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/jvm/launch/launch_objects.h"
#include "native/jvm/launch/target_text.h"
#include "native/runtime/base/large_stack.h"
#include "native/runtime/launch/launch.h"
#include "translator/api/declared_host.h"
#include "translator/check/check.h"
#include "translator/classfile/bytecode.h"
#include "translator/classfile/names.h"
#include "translator/support/refusal.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

std::optional<std::vector<uint8_t>> ReadClassFile(JNIEnv* env, jobject kernel, const std::string& name) {
  const LocalFrame frame(env);
  jobject file = env->CallObjectMethod(kernel, MethodOf(env, kernel, "read", "(Ljava/lang/String;)[B"),
                                       Checked(env, env->NewStringUTF(name.c_str())));
  if (Checked(env, file) == nullptr) return std::nullopt;
  const std::string bytes = ToBytes(env, static_cast<jbyteArray>(file));
  return std::vector<uint8_t>(bytes.begin(), bytes.end());
}

std::set<std::string> ReadClassNames(JNIEnv* env, jobjectArray array) {
  std::set<std::string> names;
  const jsize count = env->GetArrayLength(array);
  for (jsize i = 0; i < count; ++i) {
    const LocalFrame frame(env);
    names.insert(
        ToModifiedUtf8(env, static_cast<jstring>(Checked(env, env->GetObjectArrayElement(array, i)))));
  }
  return names;
}

/// What `Assumptions.valueOf` takes a name to stand for: a primitive's letter, or one of these.
constexpr char kElementCount = 'e';
constexpr char kSideLength = 's';

constexpr jint kTypicalGpu = -1;

int64_t Assume(JNIEnv* env, jobject assumptions, const std::string& name, char kind) {
  const LocalFrame frame(env);
  jmethodID value_of = MethodOf(env, assumptions, "valueOf", "(Ljava/lang/String;C)J");
  return Checked(env,
                 env->CallLongMethod(assumptions, value_of, NewString(env, name), static_cast<jchar>(kind)));
}

void AssumeFacts(JNIEnv* env, jobject assumptions, const Binding& binding, LaunchFacts& facts) {
  const auto is_flat_array = [&](NodeId id) {
    const Node& node = binding.shape.nodes[id];
    return !node.is_table && (node.class_name.size() == 2 || node.IsString());
  };
  for (const ScalarArgument& scalar : binding.scalars) {
    if (scalar.source.kind == ScalarSource::Kind::kSeed) {
      facts.scalars.push_back(0);
      continue;
    }
    char kind = kPrimitiveLetters.at(static_cast<size_t>(scalar.type));
    if (scalar.source.kind == ScalarSource::Kind::kLength) {
      kind = is_flat_array(scalar.source.node) ? kElementCount : kSideLength;
    }
    facts.scalars.push_back(static_cast<uint64_t>(Assume(env, assumptions, scalar.name, kind)));
  }
  for (const BufferArgument& buffer : binding.buffers) {
    const bool is_one_field =
        buffer.source.kind == BufferSource::Kind::kColumn &&
        (buffer.source.node == kStatics || !binding.shape.nodes[buffer.source.node].is_table);
    if (is_one_field) {
      facts.buffer_lengths.push_back(1);
      continue;
    }
    if (buffer.source.kind == BufferSource::Kind::kPrintLog) {
      facts.buffer_lengths.push_back(PrintLog::kRecords + PrintLog::kFirstCapacity);
      continue;
    }
    if (buffer.source.kind == BufferSource::Kind::kText) {
      facts.buffer_lengths.push_back(std::ssize(buffer.source.text));
      continue;
    }
    const bool is_flat =
        buffer.source.kind == BufferSource::Kind::kElements && is_flat_array(buffer.source.node);
    facts.buffer_lengths.push_back(
        Assume(env, assumptions, buffer.name + (is_flat ? ".length" : ".count"), kElementCount));
  }
}

/// Calls `work` on a large stack, with a loader that enters Java on the thread's own.
void WithClassFiles(JNIEnv* env, jobject kernel,
                    const std::function<void(const DeclaredHost::ClassLoader&)>& work) {
  runtime::LargeStack::Run([&](runtime::LargeStack& stack) {
    work([&](const std::string& name) {
      std::optional<std::vector<uint8_t>> bytes;
      stack.OnOwnStack([&] { bytes = ReadClassFile(env, kernel, name); });
      return bytes;
    });
  });
}

int DimensionsUsed(const classfile::ClassFile& file) {
  constexpr int kMaxDimensions = 3;
  int dimensions = 1;
  for (const classfile::Method& method : file.methods) {
    if (!method.body) continue;
    const std::vector<classfile::Bytecode> code = classfile::Decode(*method.body);
    for (size_t i = 1; i < code.size(); ++i) {
      if (code[i - 1].opcode != classfile::Opcode::kSipush ||
          code[i].opcode != classfile::Opcode::kInvokevirtual) {
        continue;
      }
      const classfile::MemberName called = file.pool.Member(static_cast<uint32_t>(code[i].operand));
      const bool is_id =
          called.name == "getGlobalId" || called.name == "getLocalId" || called.name == "getGroupId";
      if (is_id && called.descriptor == "(I)I") dimensions = std::max(dimensions, code[i - 1].operand + 1);
    }
  }
  return std::min(dimensions, kMaxDimensions);
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Java_dev_kernlift_internal_launch_DeclaredKernel_dimensions(JNIEnv* env,
                                                                                              jobject kernel,
                                                                                              jstring name) {
  return Guarded(env, [&] {
    const auto parsed = classfile::ParseClass(
        ReadClassFile(env, kernel, ToModifiedUtf8(env, name)).value_or(std::vector<uint8_t>()));
    try {
      return parsed ? DimensionsUsed(*parsed) : 1;
    } catch (const Refusal&) {
      return 1;  // Translation will say what is wrong with the class.
    }
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_DeclaredKernel_explain(
    JNIEnv* env, jobject kernel, jstring name, jstring limits, jintArray encoded, jobject assumptions,
    jobject report) {
  Guarded(env, [&] {
    const std::string class_name = ToModifiedUtf8(env, name);
    Result<std::shared_ptr<const Program>> translated;
    WithClassFiles(env, kernel, [&](const DeclaredHost::ClassLoader& load) {
      DeclaredHost host(class_name, load);
      translated = Translate(host);
    });
    runtime::Outcome outcome;
    if (!translated) {
      outcome.Refuse(translated.errors());
    } else {
      const Program& program = **translated;
      LaunchRequest request;
      ReadRequest(env, encoded, request);
      AssumeFacts(env, assumptions, program.binding(), request.facts);
      const std::string listed = ToUtf8(env, limits);
      runtime::Explain(program, listed.empty() ? TargetAt(kTypicalGpu) : TargetFromText(listed), request,
                       outcome);
      std::ranges::copy(program.binding().warnings, std::back_inserter(outcome.diagnostics));
    }
    WriteOutcome(env, outcome, nullptr, report);
  });
}

extern "C" JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_launch_DeclaredKernel_check(
    JNIEnv* env, jobject kernel, jstring name, jobjectArray extended_classes) {
  return Guarded(env, [&] {
    const std::string class_name = ToModifiedUtf8(env, name);
    const std::set<std::string> extended = ReadClassNames(env, extended_classes);
    Diagnostics diagnostics;
    WithClassFiles(env, kernel, [&](const DeclaredHost::ClassLoader& load) {
      diagnostics = check::CheckKernel(class_name, load, extended);
    });
    return NewDiagnostics(env, diagnostics);
  });
}

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_launch_DeclaredKernel_checkFunctions(
    JNIEnv* env, jobject kernel, jstring name, jobjectArray extended_classes, jobject visitor) {
  Guarded(env, [&] {
    const std::string class_name = ToModifiedUtf8(env, name);
    const std::set<std::string> extended = ReadClassNames(env, extended_classes);
    Result<std::vector<check::CheckedFunction>> checked;
    WithClassFiles(env, kernel, [&](const DeclaredHost::ClassLoader& load) {
      checked = check::CheckFunctions(class_name, load, extended);
    });
    if (!checked) return ThrowDiagnostics(env, checked.errors());
    jmethodID accept = MethodOf(env, visitor, "accept", "(Ljava/lang/Object;Ljava/lang/Object;)V");
    for (const check::CheckedFunction& function : *checked) {
      const LocalFrame frame(env);
      jobject call = Checked(env, env->GetObjectArrayElement(NewStackTrace(env, {function.call}), 0));
      env->CallVoidMethod(visitor, accept, call, NewDiagnostics(env, function.diagnostics));
      CheckJava(env);
    }
  });
}

}  // namespace kernlift::jni
