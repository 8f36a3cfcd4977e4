// The native method of dev.kernlift.internal.recording.Trace.

#include "native/runtime/base/trace.h"

#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

/// A profiler's trouble must not end a launch, so whatever Java throws here is dropped.
class JavaTracer final : public runtime::Tracer {
 public:
  explicit JavaTracer(JNIEnv* env)
      : type_(env, "dev/kernlift/internal/recording/Trace"),
        begin_(type_.StaticMethod(env, "begin", "(I)Ljava/lang/Object;")),
        end_(type_.StaticMethod(env, "end", "(Ljava/lang/Object;JLjava/lang/String;)V")) {
    env->GetJavaVM(&vm_);
  }

  void* Begin(runtime::Activity activity) override {
    JNIEnv* env = Env();
    if (env == nullptr || env->ExceptionCheck() != JNI_FALSE) return nullptr;
    const Local<> event(env, env->CallStaticObjectMethod(*type_, begin_, static_cast<jint>(activity)));
    return ClearException(env) || !event ? nullptr : env->NewGlobalRef(*event);
  }

  void End(void* begun, int64_t amount, std::string_view detail) override {
    JNIEnv* env = Env();
    try {
      const Local<> text(env, NewString(env, detail));
      env->CallStaticVoidMethod(*type_, end_, static_cast<jobject>(begun), static_cast<jlong>(amount), *text);
      CheckJava(env);
    } catch (const PendingJavaException&) {
      ClearException(env);
    }
  }

  void Forget(void* begun) override { Env()->DeleteGlobalRef(static_cast<jobject>(begun)); }

 private:
  /// Null on a thread that is not Java's.
  JNIEnv* Env() const {
    void* env = nullptr;
    return vm_->GetEnv(&env, JNI_VERSION_1_8) == JNI_OK ? static_cast<JNIEnv*>(env) : nullptr;
  }

  KnownClass type_;
  jmethodID begin_;
  jmethodID end_;
  JavaVM* vm_ = nullptr;
};

}  // namespace

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_recording_Trace_listen(JNIEnv* env,
                                                                                    jclass /*type*/,
                                                                                    jboolean is_wanted) {
  Guarded(env, [&] {
    static auto* const tracer = new JavaTracer(env);
    runtime::SetTracer(is_wanted != JNI_FALSE ? tracer : nullptr);
  });
}

}  // namespace kernlift::jni
