#pragma once

#include <string>
#include <vector>

#include "native/driver/device.h"
#include "translator/support/diagnostic.h"

namespace kernlift::driver {

struct DiscoveryOptions {
  /// The only OpenCL library to use: a loader, a whole implementation or an ICD driver. Empty: the system's.
  std::string library;
  /// Put before the fixed places where systems keep their library. Empty on a real machine.
  std::string root;
};

/// What OpenCL shows on this machine.
struct Discovery {
  std::string library;  ///< The file of the OpenCL library in use. Empty where there is none.
  bool is_library_chosen = false;
  std::vector<Platform> platforms;
  /// Every device of every platform, of every type. Java names one by its index here.
  std::vector<Device> devices;
  /// What was skipped and why, and which drivers were opened directly. Never empty when `devices` is.
  Diagnostics diagnostics;
};

/// Opens the OpenCL library, and the known drivers that it does not list, and points dispatch at them.
/// Needs: a `SignalGuard`, and to be the only call in the process. Gives: everything but the devices.
Discovery FindPlatforms(const DiscoveryOptions& options);

}  // namespace kernlift::driver
