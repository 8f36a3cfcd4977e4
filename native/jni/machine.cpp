// The native methods of dev.kernlift.internal.device.Machine.

#include "native/doctor/examine.h"
#include "native/doctor/hardware.h"
#include "native/doctor/library_files.h"
#include "native/doctor/shadowing.h"
#include "native/jvm/base/support.h"
#include "translator/support/format.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

using Rows = std::vector<std::vector<std::string>>;

jobjectArray NewRows(JNIEnv* env, const Rows& rows) {
  return NewArray(env, "[Ljava/lang/String;", rows, NewStrings);
}

driver::Host HostAt(JNIEnv* env, jstring root) { return driver::Host(ToUtf8(env, root)); }

}  // namespace

extern "C" {

JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Machine_hiddenGpus(JNIEnv* env,
                                                                                    jclass /*type*/,
                                                                                    jstring root) {
  return Guarded(env, [&] {
    return NewDiagnostics(env, driver::ExplainHiddenGpus(HostAt(env, root), driver::DiscoverDevices()));
  });
}

JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Machine_examine(JNIEnv* env, jclass /*type*/,
                                                                                 jstring root,
                                                                                 jboolean call_drivers) {
  return Guarded(env, [&] {
    const auto depth = call_drivers != JNI_FALSE ? driver::Depth::kCall : driver::Depth::kLoad;
    return NewDiagnostics(env, driver::Examine(HostAt(env, root), driver::DiscoverDevices(), depth));
  });
}

JNIEXPORT jstring JNICALL Java_dev_kernlift_internal_device_Machine_openedLibrary(JNIEnv* env,
                                                                                  jclass /*type*/) {
  return Guarded(env, [&] { return NewString(env, driver::DiscoverDevices().library); });
}

JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Machine_platformRows(JNIEnv* env,
                                                                                      jclass /*type*/) {
  return Guarded(env, [&] {
    Rows rows;
    for (const driver::Platform& platform : driver::DiscoverDevices().platforms) {
      rows.push_back({platform.name, platform.version, platform.library});
    }
    return NewRows(env, rows);
  });
}

JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Machine_gpus(JNIEnv* env, jclass /*type*/,
                                                                              jstring root) {
  return Guarded(env, [&] {
    Rows rows;
    for (const driver::Gpu& gpu : driver::FindGpus(HostAt(env, root))) {
      const auto blocked = driver::CheckAccess(gpu);
      rows.push_back(
          {gpu.description,
           blocked ? blocked->cause : Format("module {}; {} can be opened", gpu.module, gpu.nodes[0])});
    }
    return NewRows(env, rows);
  });
}

JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Machine_icdEntries(JNIEnv* env,
                                                                                    jclass /*type*/,
                                                                                    jstring root,
                                                                                    jstring loader) {
  return Guarded(env, [&] {
    Rows rows;
    for (const driver::IcdEntry& entry : driver::ReadIcdEntries(HostAt(env, root), ToUtf8(env, loader))) {
      rows.push_back({entry.source, entry.library});
    }
    return NewRows(env, rows);
  });
}

JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Machine_libraries(JNIEnv* env,
                                                                                   jclass /*type*/,
                                                                                   jstring root) {
  return Guarded(env, [&] { return NewStrings(env, driver::FindOpenClLibraries(HostAt(env, root))); });
}

JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_device_Machine_checkArchitecture(JNIEnv* env,
                                                                                      jclass /*type*/,
                                                                                      jstring file) {
  return Guarded(env, [&] {
    const auto wrong = driver::CheckArchitecture(ToUtf8(env, file));
    return wrong ? NewDiagnostic(env, *wrong) : nullptr;
  });
}

JNIEXPORT jobject JNICALL Java_dev_kernlift_internal_device_Machine_describeShadowing(
    JNIEnv* env, jclass /*type*/, jstring root, jstring in_use, jstring hidden) {
  return Guarded(env, [&] {
    const auto finding =
        driver::DescribeShadowing(HostAt(env, root), ToUtf8(env, in_use), ToUtf8(env, hidden));
    return finding ? NewDiagnostic(env, *finding) : nullptr;
  });
}

}  // extern "C"

}  // namespace kernlift::jni
