#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kernlift::driver {

inline constexpr uint32_t kNvidia = 0x10de;
inline constexpr uint32_t kAmd = 0x1002;
inline constexpr uint32_t kIntel = 0x8086;
inline constexpr uint32_t kArm = 0x13b5;

/// A vendor's OpenCL driver, by the name that its ICD file would give.
struct KnownDriver {
  std::string_view library;
  std::string_view icd_file;
  std::string_view platform;  ///< Part of its platform's name, in lower case.
  uint32_t gpu_vendor;        ///< The PCI vendor whose GPUs it drives; 0 for a CPU driver.
};

/// The drivers that are used even when the loader does not list them.
inline constexpr std::array<KnownDriver, 6> kKnownDrivers{{
    {"libnvidia-opencl.so.1", "nvidia.icd", "nvidia", kNvidia},
    {"libamdocl64.so", "amdocl64.icd", "amd accelerated", kAmd},
    {"libigdrcl.so", "intel.icd", "graphics", kIntel},
    {"libmali.so", "mali.icd", "arm platform", kArm},
    {"libintelocl.so", "intel-cpu.icd", "intel(r) opencl", 0},
    {"libpocl.so.2", "pocl.icd", "portable computing", 0},
}};

}  // namespace kernlift::driver
