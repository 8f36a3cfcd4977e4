#include "native/driver/discovery.h"

#include <unwind.h>

#include <map>

#include "native/driver/codes.h"
#include "native/driver/queries.h"
#include "native/driver/signal_guard.h"
#include "native/os/lasting.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

std::vector<cl_device_id> DeviceHandles(const Platform& platform) {
  // The first listing is where PoCL installs its handlers. Other threads need the JVM's back at once.
  const SignalGuard guard;
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs(platform.handle, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return {};
  std::vector<cl_device_id> handles(status == CL_SUCCESS ? count : 0);
  if (status == CL_SUCCESS) {
    status = clGetDeviceIDs(platform.handle, CL_DEVICE_TYPE_ALL, count, handles.data(), nullptr);
  }
  RequireSuccess(status, "clGetDeviceIDs");
  return handles;
}

void AddDevice(cl_device_id handle, const Platform& platform, Discovery& found) {
  try {
    const Device& device = found.devices.emplace_back(QueryDevice(handle, platform));
    if (device.is_usable) return;
    found.diagnostics.push_back(
        {.code = codes::kDeviceUnusable,
         .stage = Stage::kDiscovery,
         .cause = Format("{} is reported as unavailable, or as having no compiler", device.name),
         .remedy = "Free the device if a process holds it alone, or install the driver's compiler package.",
         .device = device.description});
  } catch (const cl::Error& error) {
    found.diagnostics.push_back(
        Finding(codes::kDeviceUnusable,
                Format("a device of platform {} was skipped: {}", platform.name, Describe(error)),
                Format("Update or reinstall its driver, {}.", platform.library)));
  }
}

void AddDevices(const Platform& platform, Discovery& found) {
  try {
    const std::vector<cl_device_id> handles = DeviceHandles(platform);
    for (cl_device_id handle : handles) AddDevice(handle, platform, found);
    if (!handles.empty()) return;
    found.diagnostics.push_back(Finding(
        codes::kPlatformEmpty, Format("platform {} ({}) has no devices", platform.name, platform.library),
        "If this machine has that vendor's hardware, check its kernel module and device nodes with "
        "`java -jar kernlift.jar doctor`. If not, the driver is harmless."));
  } catch (const cl::Error& error) {
    found.diagnostics.push_back(
        Finding(codes::kPlatformFails, Format("platform {} was skipped: {}", platform.name, Describe(error)),
                Format("Update, reinstall or remove its driver, {}.", platform.library)));
  }
}

/// FNV-1a, because `std::hash` may change from one build to the next.
uint32_t Fingerprint(const std::string& text) {
  uint32_t hash = 2166136261U;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619U;
  return hash >> 8U;
}

/// Twins are numbered by their drivers and then in their platform's own order.
void AssignIds(std::vector<Device>& devices) {
  std::multimap<std::pair<std::string, std::string>, Device*> by_driver;
  for (Device& device : devices) {
    by_driver.emplace(std::pair(device.platform.library, device.driver_version), &device);
  }
  std::map<std::string, int> seen;
  for (const auto& [driver, device] : by_driver) {
    const std::string id =
        Format("{}-{:06x}", NameOf(device->type), Fingerprint(device->platform.name + "\n" + device->name));
    const int twin = ++seen[id];
    device->id = twin == 1 ? id : Format("{}-{}", id, twin);
  }
}

/// This library has its own copy of GCC's unwinder, which fills its tables on first use. Until then it aborts
/// the process when it meets an exception that a driver let out, thrown by the system's copy.
void StartUnwinder() {
  _Unwind_Backtrace([](_Unwind_Context* /*frame*/, void* /*data*/) { return _URC_END_OF_STACK; }, nullptr);
}

Discovery Discover(const DiscoveryOptions& options) {
  StartUnwinder();
  const SignalGuard guard;
  Discovery found;
  try {
    found = FindPlatforms(options);
    for (const Platform& platform : found.platforms) AddDevices(platform, found);
  } catch (const std::exception& error) {
    // Such as a driver that answers with an absurd size. Kernels must still run.
    found.diagnostics.push_back(
        Finding(codes::kPlatformFails, Format("the listing of devices broke off: {}", error.what()),
                "Update, reinstall or remove the driver at fault. `clinfo` may show which."));
  }
  AssignIds(found.devices);
  return found;
}

}  // namespace

const Discovery& DiscoverDevices(const DiscoveryOptions& options) {
  static const Discovery& found = os::Lasting(new Discovery(Discover(options)), os::Layer::kDevices);
  return found;
}

}  // namespace kernlift::driver
