// The native methods of dev.kernlift.internal.device.Devices.

#include <cstdint>

#include "native/driver/discovery.h"
#include "native/jvm/base/support.h"
#include "native/jvm/launch/target_text.h"
#include "translator/support/format.h"

namespace kernlift::jni {

using namespace jvm;

namespace {

/// Names and values in turn, as `DeviceInfo` reads them.
jobjectArray NewProperties(JNIEnv* env, const driver::Device& device) {
  std::vector<std::string> properties;
  const auto add = [&](const char* name, const auto& value) {
    properties.emplace_back(name);
    properties.push_back(Format("{}", value));
  };
  const Target& target = device.target;
  add("id", device.id);
  add("type", driver::NameOf(device.type));
  add("name", device.name);
  add("limits", ToText(target));
  add("vendor", device.vendor);
  add("description", device.description);
  add("handle", reinterpret_cast<uintptr_t>(device.handle()));
  add("version", device.version);
  add("languageVersion", device.language_version);
  add("driverVersion", device.driver_version);
  add("extensions", device.extensions);
  add("platformHandle", reinterpret_cast<uintptr_t>(device.platform.handle));
  add("platformName", device.platform.name);
  add("platformVendor", device.platform.vendor);
  add("platformVersion", device.platform.version);
  add("library", device.platform.library);
  add("unlisted", device.platform.is_unlisted);
  add("usable", device.is_usable);
  add("emulator", device.is_emulator);
  add("unifiedMemory", device.has_unified_memory);
  add("doubles", target.has_doubles);
  add("brokenDoubles", target.has_broken_doubles);
  add("longs", target.has_longs);
  add("longAtomics", target.has_long_atomics);
  add("exactDivideSqrt", target.has_exact_divide_sqrt);
  add("denormals", target.has_denormals);
  add("watchdog", target.has_watchdog);
  add("maxLoopIterations", target.LimitsLoops() ? target.max_loop_iterations : 0);
  add("groupPrivateBytes", target.architecture.is_host ? target.group_private_bytes : 0);
  add("computeUnits", target.compute_units);
  add("maxGroupSize", target.max_group_size);
  add("maxGroupWidth", target.max_group_extent[0]);
  add("maxGroupHeight", target.max_group_extent[1]);
  add("maxGroupDepth", target.max_group_extent[2]);
  add("globalMemoryBytes", device.target.memory_bytes);
  add("localMemoryBytes", target.local_memory_bytes);
  add("maxBufferBytes", target.max_buffer_bytes);
  return NewStrings(env, properties);
}

}  // namespace

extern "C" JNIEXPORT jobjectArray JNICALL Java_dev_kernlift_internal_device_Devices_discover(JNIEnv* env,
                                                                                             jclass /*type*/,
                                                                                             jstring library,
                                                                                             jstring root) {
  return Guarded(env, [&] {
    driver::DiscoverDevices({ToUtf8(env, library), ToUtf8(env, root)});
    return NewArray(env, "[Ljava/lang/String;", driver::DiscoverDevices().devices, NewProperties);
  });
}

extern "C" JNIEXPORT jobjectArray JNICALL
Java_dev_kernlift_internal_device_Devices_findings(JNIEnv* env, jclass /*type*/) {
  return Guarded(env, [&] { return NewDiagnostics(env, driver::DiscoverDevices().diagnostics); });
}

}  // namespace kernlift::jni
