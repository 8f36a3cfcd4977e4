#include "native/runtime/compile/build.h"

#include <optional>

#include "native/driver/intel_vectoriser.h"
#include "native/driver/signal_guard.h"
#include "native/driver/text.h"
#include "native/runtime/base/codes.h"
#include "native/runtime/base/failure.h"
#include "native/runtime/compile/build_log.h"
#include "native/runtime/compile/ptx_loads.h"
#include "native/runtime/compile/ptx_repair.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

/// Changes when the same source gets another binary, so that the cache's older ones go unused.
constexpr std::string_view kCacheEdition = "4";

class Builder {
 public:
  Builder(const DeviceContext& context, const Source& source, const BinaryCache& cache)
      : context_(context.handle()),
        device_(context.device()),
        source_(source),
        text_(driver::RestrainIntelVectoriser(device_.platform.name, device_.target.architecture.is_host,
                                              source.text)),
        cache_(cache),
        key_(Join({device_.description, device_.platform.version, device_.version, device_.driver_version,
                   source.build_options, std::string(kCacheEdition), text_},
                  "\n")) {}

  std::optional<BuiltKernel> FromCache() const {
    const std::optional<std::string> binary = cache_.Load(key_);
    if (!binary) return std::nullopt;
    try {
      const cl::Program program = FromBinary(*binary);
      if (Compile(program) == CL_SUCCESS && HasEntry(program)) return KernelOf(program);
    } catch (const cl::Error&) {
      return std::nullopt;  // A driver may refuse its own binary, and then has the source to work from.
    }
    return std::nullopt;
  }

  Result<BuiltKernel> FromSource() const {
    cl::Program program(context_, text_);
    cl_int status = Compile(program);
    if (status == CL_SUCCESS && device_.platform.name == "NVIDIA CUDA") status = RepairForNvidia(program);
    if (status != CL_SUCCESS) return BuildFailure(program, status);
    if (!HasEntry(program)) return MissingEntry(program);
    BuiltKernel kernel = KernelOf(program);
    Remember(program);
    return kernel;
  }

 private:
  cl::Program FromBinary(const std::string& binary) const {
    return {context_, {device_.handle}, {{binary.begin(), binary.end()}}};
  }

  cl_int Compile(const cl::Program& program, const char* more_options = "") const {
    const std::string options = source_.build_options + more_options;
    return clBuildProgram(program(), 1, &device_.handle(), options.c_str(), nullptr, nullptr);
  }

  /// Replaces a built program if its PTX may meet a fault of the driver's. Gives the status of the last
  /// build.
  cl_int RepairForNvidia(cl::Program& program) const {
    if (LoadsWrittenAsReadOnly(BinaryOf(program), source_)) {
      program = cl::Program(context_, text_);
      if (const cl_int status = Compile(program, " -Drestrict="); status != CL_SUCCESS) return status;
    }
    const std::optional<std::string> repaired = RepairPtx(BinaryOf(program));
    if (!repaired) return CL_SUCCESS;
    program = FromBinary(*repaired);
    return Compile(program);
  }

  /// Joined by semicolons.
  std::string KernelNames(const cl::Program& program) const {
    constexpr int kFirstVersionWithList = 120;
    if (device_.target.language_version >= kFirstVersionWithList) {
      return driver::Trim(program.getInfo<CL_PROGRAM_KERNEL_NAMES>());
    }
    std::vector<cl::Kernel> kernels;
    cl_uint count = 0;
    const cl_int status = clCreateKernelsInProgram(program(), 0, nullptr, &count);
    driver::RequireSuccess(status, "clCreateKernelsInProgram");
    if (count > 0) cl::Program(program).createKernels(&kernels);
    std::vector<std::string> names;
    names.reserve(kernels.size());
    for (const cl::Kernel& kernel : kernels)
      names.push_back(driver::Trim(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()));
    return Join(names, ";");
  }

  bool HasEntry(const cl::Program& program) const {
    return driver::Contains(Format(";{};", KernelNames(program)), Format(";{};", source_.entry));
  }

  BuiltKernel KernelOf(const cl::Program& program) const {
    const cl::Kernel kernel(program, source_.entry.c_str());
    const cl::Device& device = device_.handle;
    return {kernel,
            {kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
             kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device),
             kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device),
             kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device)}};
  }

  /// Empty if the driver does not give it.
  static std::string BinaryOf(const cl::Program& program) {
    size_t size = 0;
    if (clGetProgramInfo(program(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
      return "";
    std::string binary(size, '\0');
    char* destination = binary.data();
    const bool is_given =
        size > 0 && clGetProgramInfo(program(), CL_PROGRAM_BINARIES, sizeof destination,
                                     static_cast<void*>(&destination), nullptr) == CL_SUCCESS;
    return is_given ? binary : "";
  }

  void Remember(const cl::Program& program) const {
    if (!cache_.IsWritable()) return;
    if (const std::string binary = BinaryOf(program); !binary.empty()) cache_.Store(key_, binary);
  }

  MappedLog LogOf(const cl::Program& program) const {
    try {
      return MapLog(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.handle), source_);
    } catch (const cl::Error& error) {
      return {.text = Format("(no log: {})", driver::Describe(error))};
    }
  }

  Diagnostic BuildFailure(const cl::Program& program, cl_int status) const {
    Diagnostic failure = DescribeError(cl::Error(status, "clBuildProgram"), Stage::kBuild, device_);
    if (failure.code == codes::kOutOfMemory || status == kNvidiaHasCrashed) return failure;
    const MappedLog log = LogOf(program);
    return DriverFault(
        codes::kBuildFailed,
        Format("driver {} could not build the OpenCL C 1.2 source: {}{}{}", device_.driver_version,
               failure.cause, log.first_error.empty() ? "" : ": ", log.first_error),
        log);
  }

  Diagnostic MissingEntry(const cl::Program& program) const {
    const std::string names = KernelNames(program);
    return DriverFault(
        codes::kNoSuchKernel,
        Format("driver {} reported a successful build, but its program lacks the kernel {}; it "
               "has {}",
               device_.driver_version, source_.entry, names.empty() ? "no kernels" : names),
        LogOf(program));
  }

  Diagnostic DriverFault(Code code, std::string cause, const MappedLog& log) const {
    return {.code = code,
            .stage = Stage::kBuild,
            .cause = std::move(cause),
            .remedy =
                "Kernlift needs a working OpenCL C 1.2 compiler. Update the device's driver, or choose "
                "another device with kernlift.device. If the driver is current, please report this with "
                "the log and the saved source.",
            .path = log.path,
            .device = device_.description,
            .log = log.text,
            .source_file = SaveSource(source_)};
  }

  const cl::Context& context_;
  const driver::Device& device_;
  const Source& source_;
  std::string text_;
  const BinaryCache& cache_;
  std::string key_;
};

}  // namespace

Result<BuiltKernel> Build(const DeviceContext& context, const Source& source, const BinaryCache& cache) {
  const driver::SignalGuard guard;
  const Builder builder(context, source, cache);
  try {
    if (std::optional<BuiltKernel> cached = builder.FromCache()) return *std::move(cached);
    return builder.FromSource();
  } catch (const cl::Error& error) {
    return DescribeError(error, Stage::kBuild, context.device());
  }
}

}  // namespace kernlift::runtime
