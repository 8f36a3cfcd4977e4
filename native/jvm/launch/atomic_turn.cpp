#include "native/jvm/launch/atomic_turn.h"

#include <algorithm>
#include <vector>

namespace kernlift::jvm {

std::shared_ptr<void> TakeTurn(const Snapshot& snapshot, std::span<const BufferUse> uses) {
  JNIEnv* env = snapshot.env();
  static const KnownClass kTurn(env, "dev/kernlift/internal/upcall/AtomicTurn");
  static const KnownClass kObject(env, "java/lang/Object");
  static jmethodID take = kTurn.StaticMethod(env, "take", "([Ljava/lang/Object;Z)Ljava/lang/Object;");
  static jmethodID end = kTurn.StaticMethod(env, "end", "(Ljava/lang/Object;)V");
  const Local<jobjectArray> holders(
      env, Checked(env, env->NewObjectArray(static_cast<jsize>(uses.size()), *kObject, nullptr)));
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].atomics.empty()) continue;
    env->SetObjectArrayElement(*holders, static_cast<jsize>(i),
                               snapshot.ObjectsOf(snapshot.layout().binding.buffers[i].source.node));
    CheckJava(env);
  }
  const jboolean is_alone = std::ranges::any_of(uses, &BufferUse::ObservesAtomics) ? JNI_TRUE : JNI_FALSE;
  return {Checked(env, env->CallStaticObjectMethod(*kTurn, take, *holders, is_alone)), [env](jobject turn) {
            // The turn must end even if the launch is leaving with an exception.
            const Local<jthrowable> pending(env, env->ExceptionOccurred());
            env->ExceptionClear();
            env->CallStaticVoidMethod(*kTurn, end, turn);
            ClearException(env);
            env->DeleteLocalRef(turn);
            if (pending) env->Throw(*pending);
          }};
}

}  // namespace kernlift::jvm
