// What the JVM calls when a class loader takes a copy of this library, and when that loader has been
// collected.

#include <jni.h>

#include "native/jni/background.h"
#include "native/jvm/base/elements.h"
#include "native/os/lasting.h"

#ifdef KERNLIFT_OWN_LIBCXX
#include <pthread.h>

#include <thread>
#endif

#ifdef KERNLIFT_OWN_LIBSTDCXX
namespace __gnu_cxx {  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
/// Frees the memory that the C++ library sets aside for exceptions.
void __freeres() noexcept;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
}  // namespace __gnu_cxx
#endif

#if defined(KERNLIFT_OWN_LIBCXX) && defined(__linux__)
// Zig links no crtbeginS.o, which would do this. Without it, the destructors of an unloaded copy's static
// objects stay registered, and crash the process when it exits.
extern "C" {
extern void* __dso_handle;
void __cxa_finalize(void* library);
__attribute__((destructor)) static void DestroyStaticObjects() { __cxa_finalize(&__dso_handle); }
}
#endif

namespace kernlift::jni {

using namespace jvm;

namespace {

/// A copy can stay mapped after its loader has gone, and cannot serve another.
bool is_spent = false;

}  // namespace

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  if (is_spent) return JNI_ERR;
  AttachWorkers(vm);
  ProvideBackground(vm);
  return JNI_VERSION_1_8;
}

extern "C" JNIEXPORT void JNICALL JNI_OnUnload(JavaVM* /*vm*/, void* /*reserved*/) {
  is_spent = true;
  os::Unload();
#ifdef KERNLIFT_OWN_LIBSTDCXX
  __gnu_cxx::__freeres();
#endif
#ifdef KERNLIFT_OWN_LIBCXX
  // libc++ never gives back the key that its threads use, and a process on macOS has only 512.
  static_assert(sizeof(std::__thread_local_data()) == sizeof(pthread_key_t));
  pthread_key_delete(reinterpret_cast<pthread_key_t&>(std::__thread_local_data()));
#endif
}

}  // namespace kernlift::jni
