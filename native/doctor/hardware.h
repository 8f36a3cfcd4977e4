#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "native/driver/host.h"
#include "translator/support/diagnostic.h"

namespace kernlift::driver {

/// What one maker's GPUs need before OpenCL can show them.
struct GpuVendor {
  uint32_t id;  ///< On the PCI bus, and in CL_DEVICE_VENDOR_ID.
  std::string_view name;
  std::array<std::string_view, 2> modules;
  std::array<std::string_view, 4> icd_words;  ///< One is in the name of its ICD file or library.
  std::string_view install_module;
  std::string_view install_driver;
  std::string_view container_option;
};

struct Gpu {
  const GpuVendor* vendor;
  std::string description;         ///< `NVIDIA GPU 10de:2330 at 0000:01:00.0`.
  std::string module;              ///< The kernel module bound to it, if any.
  std::vector<std::string> nodes;  ///< What its driver opens. The first must exist.
};

/// The GPUs that could run OpenCL: not a server's or a virtual machine's display adapter. Cheap: it reads one
/// small file for each PCI device.
std::vector<Gpu> FindGpus(const Host& host);

/// The first fault between the GPU and a driver in this process: the module, a node, or a node's permissions.
std::optional<Diagnostic> CheckAccess(const Gpu& gpu);

}  // namespace kernlift::driver
