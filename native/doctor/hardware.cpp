#include "native/doctor/hardware.h"

#include <algorithm>
#include <cstdlib>

#include "native/driver/codes.h"
#include "native/driver/vendors.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

constexpr uint32_t kDisplayClass = 0x03;

constexpr std::array<GpuVendor, 4> kVendors{{
    {.id = kNvidia,
     .name = "NVIDIA",
     .modules = {"nvidia"},
     .icd_words = {"nvidia"},
     .install_module =
         "Install NVIDIA's driver (Ubuntu: `sudo ubuntu-drivers install`; Debian: `sudo apt "
         "install nvidia-driver`) and reboot. If it is installed, `sudo modprobe nvidia` says why "
         "it does not load; Secure Boot is a common cause.",
     .install_driver =
         "Install NVIDIA's OpenCL driver (Debian: `sudo apt install nvidia-opencl-icd`; Ubuntu: "
         "the libnvidia-compute package of your driver's version). A container needs "
         "NVIDIA_DRIVER_CAPABILITIES=compute,utility.",
     .container_option = "--gpus all"},
    {.id = kAmd,
     .name = "AMD",
     .modules = {"amdgpu", "radeon"},
     .icd_words = {"amd", "rocm", "mesa", "rusticl"},
     .install_module = "Run `sudo modprobe amdgpu`, and take `nomodeset` off the kernel's command line.",
     .install_driver = "Install ROCm's OpenCL runtime, or Mesa's (Debian and Ubuntu: `sudo apt install "
                       "mesa-opencl-icd`, then set RUSTICL_ENABLE=radeonsi).",
     .container_option = "--device /dev/dri --device /dev/kfd"},
    {.id = kIntel,
     .name = "Intel",
     .modules = {"i915", "xe"},
     .icd_words = {"igdrcl", "beignet"},
     .install_module =
         "Run `sudo modprobe i915` (or `xe`), and take `nomodeset` off the kernel's command line.",
     .install_driver = "Install Intel's GPU driver (Debian and Ubuntu: `sudo apt install intel-opencl-icd`).",
     .container_option = "--device /dev/dri"},
    {.id = kArm,
     .name = "Arm Mali",
     .modules = {"mali"},
     .icd_words = {"mali"},
     .install_driver = "Install the board maker's libmali. If it is on disk, `java -jar kernlift.jar doctor` "
                       "finds it."},
}};

uint32_t ReadHex(const std::string& file) {
  return static_cast<uint32_t>(std::strtoul(ReadStart(file).value_or("").c_str(), nullptr, 16));
}

const GpuVendor* FindVendor(uint32_t id) {
  const auto* vendor = std::ranges::find(kVendors, id, &GpuVendor::id);
  return vendor != kVendors.end() ? vendor : nullptr;
}

std::vector<std::string> NodesOf(const Host& host, const std::string& device, uint32_t vendor) {
  if (vendor == kNvidia) {
    std::vector<std::string> nodes{host.Path("/dev/nvidiactl"), host.Path("/dev/nvidia-uvm")};
    for (const std::string& node : ListFolder(host.Path("/dev"))) {
      const std::string name = FileName(node);
      if (name.starts_with("nvidia") && name.find_first_of("0123456789") == 6) nodes.push_back(node);
    }
    return nodes;
  }
  std::vector<std::string> nodes{host.Path("/dev/dri/renderD128")};
  for (const std::string& node : ListFolder(device + "/drm")) {
    if (FileName(node).starts_with("renderD")) nodes[0] = host.Path("/dev/dri/" + FileName(node));
  }
  if (vendor == kAmd) nodes.push_back(host.Path("/dev/kfd"));
  return nodes;
}

Diagnostic NoModule(const Gpu& gpu) {
  const std::string_view wanted = gpu.vendor->modules[0];
  if (gpu.module.empty()) {
    return Finding(codes::kNoKernelModule, Format("no kernel module drives it; it needs {}", wanted),
                   std::string(gpu.vendor->install_module));
  }
  return Finding(
      codes::kNoKernelModule,
      Format("it is held by the kernel module {}, and its OpenCL driver needs {}", gpu.module, wanted),
      Format("Keep {} from taking it (see /etc/modprobe.d). {}", gpu.module, gpu.vendor->install_module));
}

Diagnostic NoPermission(const std::string& node, const std::string& group) {
  // Joining the group root would be bad advice.
  return Finding(
      codes::kNodePermission,
      Format("this user may not read and write {}, which belongs to the group {}", node, group),
      group == "root"
          ? Format("Run `sudo chmod a+rw {}`, and make that last with a udev rule.", ShellWord(node))
          : Format("Run `sudo usermod -aG {0} $USER` and log in again. A container needs "
                   "`--group-add {0}`.",
                   group));
}

}  // namespace

std::vector<Gpu> FindGpus(const Host& host) {
  std::vector<Gpu> gpus;
  for (const std::string& device : ListFolder(host.Path("/sys/bus/pci/devices"))) {
    if (ReadHex(device + "/class") >> 16U != kDisplayClass) continue;
    const GpuVendor* vendor = FindVendor(ReadHex(device + "/vendor"));
    if (vendor == nullptr) continue;
    gpus.push_back({vendor,
                    Format("{} GPU {:04x}:{:04x} at {}", vendor->name, vendor->id,
                           ReadHex(device + "/device"), FileName(device)),
                    LinkTarget(device + "/driver"), NodesOf(host, device, vendor->id)});
  }
  // A board's GPU is on no PCI bus. Its node shows both that it is there and that its module is loaded.
  if (const std::string node = host.Path("/dev/mali0"); Exists(node)) {
    gpus.push_back({FindVendor(kArm), "Arm Mali GPU", "mali", {node}});
  }
  return gpus;
}

std::optional<Diagnostic> CheckAccess(const Gpu& gpu) {
  if (gpu.module.empty() || std::ranges::count(gpu.vendor->modules, gpu.module) == 0) return NoModule(gpu);
  if (!Exists(gpu.nodes[0])) {
    return Finding(codes::kNoDeviceNode, Format("its device node {} does not exist", gpu.nodes[0]),
                   Format("Start a container with `{}`. Elsewhere, reload the {} module or reboot.",
                          gpu.vendor->container_option, gpu.module));
  }
  for (const std::string& node : gpu.nodes) {
    if (const auto group = os::DenyingGroup(node)) return NoPermission(node, *group);
  }
  return std::nullopt;
}

}  // namespace kernlift::driver
