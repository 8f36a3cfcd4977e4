#include "native/jvm/launch/atomic_turn.h"

#include "translator/types/shared_reads.h"

namespace kernlift::jvm {

std::shared_ptr<void> TakeTurn(const Snapshot& snapshot, std::span<const BufferUse> uses, int32_t passes) {
  JNIEnv* env = snapshot.env();
  static const KnownClass kTurn(env, "dev/kernlift/internal/upcall/AtomicTurn");
  static const KnownClass kObject(env, "java/lang/Object");
  static jmethodID take = kTurn.StaticMethod(env, "take", "([Ljava/lang/Object;Z)Ljava/lang/Object;");
  static jmethodID end = kTurn.StaticMethod(env, "end", "(Ljava/lang/Object;)V");
  const Local<jobjectArray> holders(
      env, Checked(env, env->NewObjectArray(static_cast<jsize>(uses.size()), *kObject, nullptr)));
  const Binding& binding = snapshot.layout().binding;
  const SharedReads reads(binding, uses, passes);
  jboolean is_alone = JNI_FALSE;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (reads.MayConflict(i)) {
      is_alone = JNI_TRUE;
    } else if (uses[i].atomics.empty()) {
      continue;
    }
    env->SetObjectArrayElement(*holders, static_cast<jsize>(i),
                               snapshot.ObjectsOf(binding.buffers[i].source.node));
    CheckJava(env);
  }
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
