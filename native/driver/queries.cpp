#include "native/driver/queries.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "native/driver/dispatch.h"
#include "native/driver/quirks.h"
#include "native/driver/text.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::driver {
namespace {

template <typename T>
T Query(const cl::Device& device, cl_device_info name) {
  T value{};
  device.getInfo(name, &value);
  return value;
}

/// For what drivers before OpenCL 1.2 do not know, and those after it may have dropped.
template <typename T>
T QueryOr(const cl::Device& device, cl_device_info name, T otherwise) {
  try {
    return Query<T>(device, name);
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_VALUE) throw;
    return otherwise;
  }
}

std::string QueryText(const cl::Device& device, cl_device_info name) {
  return Trim(Query<std::string>(device, name));
}

bool HasExtension(const std::string& extensions, std::string_view name) {
  return Contains(" " + extensions + " ", Format(" {} ", name));
}

/// 120 for `OpenCL C 1.2 PoCL`. Text without a version is taken for the 1.2 that nearly every driver has.
int ParseVersion(std::string_view text) {
  const size_t at = text.find_first_of("0123456789");
  if (at == std::string_view::npos || at + 2 >= text.size() || text[at + 1] != '.') return 120;
  return (text[at] - '0') * 100 + (text[at + 2] - '0') * 10;
}

uint32_t Clamp32(size_t value) { return static_cast<uint32_t>(std::clamp<size_t>(value, 1, INT32_MAX)); }

DeviceType TypeOf(cl_device_type bits) {
  // A simulator sets every bit. It runs on the CPU, and must not be preferred to real hardware.
  if ((bits & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::kCpu;
  if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::kGpu;
  return (bits & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::kAccelerator : DeviceType::kOther;
}

/// Only NVIDIA's driver says whether it has one. Windows, macOS and the graphics drivers of Linux all reset a
/// GPU that stays busy, and Windows does the same to an adapter that only computes.
bool HasWatchdog(const Device& device) {
  if (device.type == DeviceType::kCpu || device.is_emulator) return false;
  if (HasExtension(device.extensions, "cl_nv_device_attribute_query"))
    return QueryOr<cl_bool>(device.handle, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, CL_TRUE) != CL_FALSE;
  return device.type == DeviceType::kGpu || os::kSystem == os::System::kWindows;
}

Target QueryTarget(const Device& device) {
  const cl::Device& handle = device.handle;
  const auto floats = Query<cl_device_fp_config>(handle, CL_DEVICE_SINGLE_FP_CONFIG);
  Target target = device.type == DeviceType::kCpu || device.is_emulator ? Target::Cpu() : Target();
  target.language_version = ParseVersion(device.language_version);
  target.has_doubles = HasExtension(device.extensions, "cl_khr_fp64");
  target.has_longs = QueryText(handle, CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE" ||
                     HasExtension(device.extensions, "cles_khr_int64");
  target.has_long_atomics = HasExtension(device.extensions, "cl_khr_int64_base_atomics") &&
                            HasExtension(device.extensions, "cl_khr_int64_extended_atomics");
  target.has_exact_divide_sqrt = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  target.has_denormals = (floats & CL_FP_DENORM) != 0 || KeepsDenormals(device);
  target.has_dedicated_local_memory = Query<cl_uint>(handle, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  const bool is_nvidia = HasExtension(device.extensions, "cl_nv_device_attribute_query");
  target.dialect.widens_in_ptx = is_nvidia;
  target.dialect.keeps_long_quotients = is_nvidia;
  target.has_ampere_ptx =
      is_nvidia && QueryOr<cl_uint>(handle, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0) >= 8;
  target.has_watchdog = HasWatchdog(device);
  target.compute_units = Clamp32(Query<cl_uint>(handle, CL_DEVICE_MAX_COMPUTE_UNITS));
  target.vector_bytes = 4 * Clamp32(QueryOr<cl_uint>(handle, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1));
  target.max_group_size = Clamp32(Query<size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  target.local_memory_bytes = Query<cl_ulong>(handle, CL_DEVICE_LOCAL_MEM_SIZE);
  target.cache_bytes = QueryOr<cl_ulong>(handle, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0);
  target.memory_bytes = Query<cl_ulong>(handle, CL_DEVICE_GLOBAL_MEM_SIZE);
  // A device may offer more than a 32-bit process can ask for.
  target.max_buffer_bytes =
      std::min<uint64_t>(Query<cl_ulong>(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE), PTRDIFF_MAX);
  target.max_parameter_bytes = Clamp32(Query<size_t>(handle, CL_DEVICE_MAX_PARAMETER_SIZE));
  target.max_loop_iterations = MaxLoopIterations(device);
  target.has_broken_doubles = target.has_doubles && HasBrokenDoubles(device);
  if (target.architecture.runs_group_as_loop) target.group_private_bytes = GroupPrivateBytesOnCpu(device);
  const auto extents = Query<std::vector<size_t>>(handle, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (size_t i = 0; i < target.max_group_extent.size(); ++i) {
    target.max_group_extent[i] = i < extents.size() ? Clamp32(extents[i]) : 1;
  }
  return target;
}

std::string DescriptionOf(const Device& device) {
  const Platform& platform = device.platform;
  return Format("{} ({} on {}, driver {}, {}{})", device.name, NameOf(device.type), platform.name,
                device.driver_version, device.version,
                platform.is_unlisted ? ", loaded directly from " + platform.library : "");
}

}  // namespace

Platform QueryPlatform(cl_platform_id handle) {
  const cl::Platform platform(handle);
  Platform result{.handle = handle,
                  .name = Trim(platform.getInfo<CL_PLATFORM_NAME>()),
                  .vendor = Trim(platform.getInfo<CL_PLATFORM_VENDOR>()),
                  .version = Trim(platform.getInfo<CL_PLATFORM_VERSION>()),
                  .is_icd = HasExtension(Trim(platform.getInfo<CL_PLATFORM_EXTENSIONS>()), "cl_khr_icd")};
  if (result.is_icd) result.library = DriverFileOf(handle);
  return result;
}

Device QueryDevice(cl_device_id handle, const Platform& platform) {
  const cl::Device device(handle);
  Device result{
      .handle = device,
      .platform = platform,
      .type = TypeOf(Query<cl_device_type>(device, CL_DEVICE_TYPE)),
      .name = QueryText(device, CL_DEVICE_NAME),
      .vendor = QueryText(device, CL_DEVICE_VENDOR),
      .vendor_id = Query<cl_uint>(device, CL_DEVICE_VENDOR_ID),
      .version = QueryText(device, CL_DEVICE_VERSION),
      .language_version = Trim(QueryOr<std::string>(device, CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.0")),
      .driver_version = QueryText(device, CL_DRIVER_VERSION),
      .extensions = QueryText(device, CL_DEVICE_EXTENSIONS),
      .has_unified_memory = QueryOr<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE) != CL_FALSE,
      .is_usable = Query<cl_bool>(device, CL_DEVICE_AVAILABLE) != CL_FALSE &&
                   Query<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE,
  };
  result.is_emulator = IsEmulator(result);
  result.target = QueryTarget(result);
  result.description = DescriptionOf(result);
  return result;
}

}  // namespace kernlift::driver
