#pragma once

#include <cstdint>
#include <string>

#include "native/driver/opencl.h"
#include "translator/types/launch.h"

namespace kernlift::driver {

struct Platform {
  cl_platform_id handle = nullptr;
  std::string name;
  std::string vendor;
  std::string version;
  std::string library;       ///< The driver's file.
  bool is_icd = false;       ///< Its objects start with an ICD table.
  bool is_unlisted = false;  ///< The loader does not list it, so we opened it ourselves.
};

enum class DeviceType : uint8_t { kAccelerator, kGpu, kCpu, kOther };

/// `accelerator`, `gpu`, `cpu` or `other`.
constexpr std::string_view NameOf(DeviceType type) {
  constexpr std::array<std::string_view, 4> kNames{"accelerator", "gpu", "cpu", "other"};
  return kNames.at(static_cast<size_t>(type));
}

struct Device {
  cl::Device handle;
  Platform platform;
  std::string id;  ///< `gpu-3fa2c1`. It depends neither on the order of platforms nor on versions.
  DeviceType type = DeviceType::kOther;
  std::string name;
  std::string vendor;
  uint32_t vendor_id = 0;
  std::string version;  ///< `OpenCL 3.0 CUDA`.
  std::string language_version;
  std::string driver_version;
  std::string extensions;
  std::string description;  ///< The device with its driver and versions, for `Diagnostic::device`.
  Target target;
  bool has_unified_memory = false;
  bool is_emulator = false;  ///< Software on the CPU that plays other hardware, whatever its `type`.
  bool is_usable = true;     ///< It is available and has a compiler.
};

}  // namespace kernlift::driver
