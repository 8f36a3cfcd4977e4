// With the native method of dev.kernlift.internal.upcall.Background.

#include "native/jni/background.h"

#include "native/jvm/base/references.h"
#include "native/jvm/base/support.h"
#include "native/os/lasting.h"
#include "native/runtime/base/background.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

using BackgroundWork = std::function<void()>;

struct BackgroundClass {
  explicit BackgroundClass(JNIEnv* env)
      : type(env, "dev/kernlift/internal/upcall/Background"),
        start(type.StaticMethod(env, "start", "(J)V")),
        log_if_slow(type.StaticMethod(env, "logIfSlow", "(Ljava/lang/String;)Ljava/lang/Thread;")),
        cancel(type.StaticMethod(env, "cancel", "(Ljava/lang/Thread;)V")) {}

  KnownClass type;
  jmethodID start;
  jmethodID log_if_slow;
  jmethodID cancel;
};

/// A launch can do without either service, so whatever Java throws is dropped.
class JavaBackground final : public runtime::Background {
 public:
  explicit JavaBackground(JavaVM* vm) : vm_(vm) {}

  bool Start(BackgroundWork work) override {
    auto owned = std::make_unique<BackgroundWork>(std::move(work));
    return Try([&](JNIEnv* env, const BackgroundClass& known) {
      env->CallStaticVoidMethod(*known.type, known.start, reinterpret_cast<jlong>(owned.get()));
      CheckJava(env);
      std::ignore = owned.release();
    });
  }

  std::shared_ptr<void> LogIfSlow(const std::string& text) override {
    std::shared_ptr<void> watch;
    Try([&](JNIEnv* env, const BackgroundClass& known) {
      const Local<> message(env, NewString(env, text));
      const Local<> thread(
          env, Checked(env, env->CallStaticObjectMethod(*known.type, known.log_if_slow, *message)));
      watch.reset(env->NewGlobalRef(*thread), [env, &known](jobject watcher) {
        if (watcher == nullptr) return;
        if (env->ExceptionCheck() == JNI_FALSE) {
          env->CallStaticVoidMethod(*known.type, known.cancel, watcher);
          ClearException(env);
        }
        env->DeleteGlobalRef(watcher);
      });
    });
    return watch;
  }

 private:
  bool Try(const std::function<void(JNIEnv*, const BackgroundClass&)>& call) const {
    void* found = nullptr;
    if (vm_->GetEnv(&found, JNI_VERSION_1_8) != JNI_OK) return false;
    auto* env = static_cast<JNIEnv*>(found);
    try {
      static const BackgroundClass known(env);
      call(env, known);
      return true;
    } catch (const PendingJavaException&) {
      ClearException(env);
      return false;
    }
  }

  JavaVM* vm_;
};

}  // namespace

void ProvideBackground(JavaVM* vm) { runtime::background = &os::Lasting(new JavaBackground(vm)); }

extern "C" JNIEXPORT void JNICALL Java_dev_kernlift_internal_upcall_Background_work(JNIEnv* env,
                                                                                    jclass /*type*/,
                                                                                    jlong handle) {
  const std::unique_ptr<BackgroundWork> work(FromHandle<BackgroundWork>(handle));
  Guarded(env, *work);
}

}  // namespace kernlift::jni
