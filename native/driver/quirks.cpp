#include "native/driver/quirks.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "native/driver/text.h"
#include "native/os/os.h"

namespace kernlift::driver {
namespace {

/// Parts of the names of devices or platforms, in lower case. A layer such as Zink, clvk or OpenCLOn12 passes
/// on the name of the renderer beneath it.
constexpr auto kEmulatorNames = std::to_array<std::string_view>({
    "emulat",                  // Intel's FPGA Emulation Device, which reports itself as an accelerator.
    "simulator",               // Oclgrind.
    "microsoft basic render",  // WARP, the software adapter of Windows.
    "llvmpipe",
    "lavapipe",
    "softpipe",
    "swiftshader",
});

bool IsCalled(const Device& device, std::string_view part) {
  return Contains(Lower(device.name), part) || Contains(Lower(device.platform.name), part);
}

}  // namespace

bool IsEmulator(const Device& device) {
  return std::ranges::any_of(kEmulatorNames, [&](std::string_view part) { return IsCalled(device, part); });
}

// llvmpipe has one counter for all the loops of a shader (LP_MAX_TGSI_LOOP_ITERATIONS), and leaves each loop
// once that runs out. Mesa 22.3 does so and 25.0 does not. Only rusticl's version number is Mesa's.
uint32_t MaxLoopIterations(const Device& device) {
  constexpr uint32_t kLlvmpipeIterations = 65535;
  constexpr int64_t kFirstMesaWithoutLimit = 25;
  if (!IsCalled(device, "llvmpipe") && !IsCalled(device, "lavapipe")) return UINT32_MAX;
  const bool is_mended = IsCalled(device, "rusticl") &&
                         std::strtol(device.driver_version.c_str(), nullptr, 10) >= kFirstMesaWithoutLimit;
  return is_mended ? UINT32_MAX : kLlvmpipeIterations;
}

// In rusticl 25.0, which offers doubles only with RUSTICL_FEATURES=fp64, `fma` rounds twice. The remainder
// and the sine are built on it, and are far off.
bool HasBrokenDoubles(const Device& device) { return IsCalled(device, "rusticl"); }

// PoCL 3 reports none on ARM. Only on 32-bit ARM is that right, since its vector unit always flushes them.
bool KeepsDenormals(const Device& device) {
  return device.type == DeviceType::kCpu && IsCalled(device, "portable computing") &&
         Contains(device.version, "-aarch64-");
}

uint64_t GroupPrivateBytesOnCpu(const Device& device) {
  constexpr uint64_t kWhereUnknown = 1 << 20;
  constexpr uint64_t kOnAJavaThread = 128 << 10;
  const uint64_t half_stack = os::DefaultStackBytes() / 2;
  if (!IsCalled(device, "portable computing")) return std::min(half_stack, kWhereUnknown);
  // PoCL names a device after its back end. The simplest runs kernels on the thread that asks for them, and
  // TBB chooses the size of its own threads' stacks.
  if (device.name.starts_with("basic") || device.name.starts_with("cpu-minimal")) return kOnAJavaThread;
  return device.name.starts_with("cpu-tbb") ? std::min(half_stack, kWhereUnknown) : half_stack;
}

}  // namespace kernlift::driver
