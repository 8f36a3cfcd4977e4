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
};

/// The drivers that are used even when the loader does not list them.
inline constexpr std::array<KnownDriver, 6> kKnownDrivers{{
    {"libnvidia-opencl.so.1", "nvidia.icd", "nvidia"},
    {"libamdocl64.so", "amdocl64.icd", "amd accelerated"},
    {"libigdrcl.so", "intel.icd", "graphics"},
    {"libmali.so", "mali.icd", "arm platform"},
    {"libintelocl.so", "intel-cpu.icd", "intel(r) opencl"},
    {"libpocl.so.2", "pocl.icd", "portable computing"},
}};

}  // namespace kernlift::driver
