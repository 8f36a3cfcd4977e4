// An OpenCL driver that plays the platforms and devices of a script, and has PoCL do the work. Only those two
// kinds of handle are its own. The others are PoCL's objects, pointed at this driver's table.

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "tests/fake_driver/ledger.h"
// After the export macro is set.
#include "native/driver/entry_points.h"

namespace fake {
namespace {

using kernlift::driver::Failure;
using kernlift::driver::ReceiverOf;

const cl_icd_dispatch* Table() {
  static const cl_icd_dispatch kTable = [] {
    cl_icd_dispatch table{};
#define KL_FILL(result, name, parameters, arguments) table.name = ::name;
    KL_OPENCL_ENTRY_POINTS(KL_FILL)
    table.clRetainDevice = table.clReleaseDevice = [](cl_device_id) { return CL_SUCCESS; };
    return table;
  }();
  return &kTable;
}

Ledger& TheLedger() {
  static Ledger* const kLedger = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&Table), &self);
    return new Ledger(self.dli_fname, Table());
  }();
  return *kLedger;
}

/// Loaded with this driver, as a real one's compiler is, and started only when it is needed.
void* const kPoclLibrary = dlopen("libpocl.so.2", RTLD_LAZY);

struct Backend {
  const cl_icd_dispatch* table;
  cl_device_id device;
};

const Backend& Pocl() {
  static const Backend kPocl = [] {
    if (kPoclLibrary == nullptr) std::abort();
    const auto look_up =
        reinterpret_cast<void* (*)(const char*)>(dlsym(kPoclLibrary, "clGetExtensionFunctionAddress"));
    cl_platform_id platform = nullptr;
    reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(look_up("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
    Backend pocl{*reinterpret_cast<const cl_icd_dispatch**>(platform)};
    pocl.table->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &pocl.device, nullptr);
    return pocl;
  }();
  return kPocl;
}

cl_int Answer(std::string_view bytes, size_t room, void* value, size_t* size) {
  if (value != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes.data(), bytes.size());
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

template <typename T>
cl_int AnswerWith(const T& answer, size_t room, void* value, size_t* size) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  return Answer({reinterpret_cast<const char*>(&answer), sizeof(T)}, room, value, size);
}

template <typename Handle>
cl_int List(const Actor* platform, cl_device_type types, cl_uint room, Handle* handles, cl_uint* count) {
  cl_uint found = 0;
  for (Actor& actor : TheLedger().actors()) {
    if (actor.platform != platform) continue;
    if (platform != nullptr && (actor.info.at(CL_DEVICE_TYPE)[0] & types) == 0) continue;
    if (handles != nullptr && found < room) handles[found] = reinterpret_cast<Handle>(&actor);
    ++found;
  }
  if (count != nullptr) *count = found;
  if (found > 0) return CL_SUCCESS;
  return platform != nullptr ? CL_DEVICE_NOT_FOUND : CL_PLATFORM_NOT_FOUND_KHR;
}

/// An argument as PoCL needs it.
template <typename T>
T Real(T argument) {
  if constexpr (std::is_same_v<T, cl_device_id>) return Pocl().device;
  if constexpr (std::is_same_v<T, const cl_device_id*>) return argument != nullptr ? &Pocl().device : nullptr;
  if constexpr (std::is_same_v<T, const cl_context_properties*>) return nullptr;
  return argument;
}

template <auto kSlot, typename... Arguments>
auto Forward(Arguments... arguments) {
  return (Pocl().table->*kSlot)(Real(arguments)...);
}

/// What a call does when no rule fails it. Most just go to PoCL; the overloads below play a part.
template <auto kSlot>
struct Call {};

template <auto kSlot, typename... Arguments>
auto Play(Call<kSlot> /*call*/, Actor& /*owner*/, Arguments... arguments) {
  return Forward<kSlot>(arguments...);
}

#define KL_CALL(name) Call<&cl_icd_dispatch::name>
#define KL_FORWARD(name) Forward<&cl_icd_dispatch::name>

cl_int Play(KL_CALL(clGetPlatformInfo), Actor& platform, cl_platform_id /*handle*/, cl_uint name, size_t room,
            void* value, size_t* size) {
  return platform.info.contains(name) ? Answer(platform.info.at(name), room, value, size) : CL_INVALID_VALUE;
}

cl_int Play(KL_CALL(clGetDeviceIDs), Actor& platform, cl_platform_id /*handle*/, cl_device_type types,
            cl_uint room, cl_device_id* devices, cl_uint* count) {
  return List(&platform, types, room, devices, count);
}

cl_int Play(KL_CALL(clGetDeviceInfo), Actor& device, cl_device_id handle, cl_uint name, size_t room,
            void* value, size_t* size) {
  if (name == CL_DEVICE_PLATFORM) return AnswerWith(device.platform, room, value, size);
  if (device.info.contains(name)) return Answer(device.info.at(name), room, value, size);
  return KL_FORWARD(clGetDeviceInfo)(handle, name, room, value, size);
}

cl_int Play(KL_CALL(clGetContextInfo), Actor& device, cl_context context, cl_uint name, size_t room,
            void* value, size_t* size) {
  if (name == CL_CONTEXT_DEVICES) return AnswerWith(&device, room, value, size);
  return KL_FORWARD(clGetContextInfo)(context, name, room, value, size);
}

cl_int Play(KL_CALL(clGetProgramInfo), Actor& device, cl_program program, cl_uint name, size_t room,
            void* value, size_t* size) {
  if (name == CL_PROGRAM_DEVICES) return AnswerWith(&device, room, value, size);
  return KL_FORWARD(clGetProgramInfo)(program, name, room, value, size);
}

cl_program Play(KL_CALL(clCreateProgramWithSource), Actor& device, cl_context context, cl_uint count,
                const char** texts, const size_t* lengths, cl_int* status) {
  const char* nothing = "typedef int no_kernel;";
  if (device.loses_kernels)
    return Pocl().table->clCreateProgramWithSource(context, 1, &nothing, nullptr, status);
  return KL_FORWARD(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

cl_int Play(KL_CALL(clBuildProgram), Actor& device, cl_program program, cl_uint count,
            const cl_device_id* devices, const char* options, BuildCallback notify, void* data) {
  if (device.build_log) return CL_BUILD_PROGRAM_FAILURE;
  return KL_FORWARD(clBuildProgram)(program, count, devices, options, notify, data);
}

/// Replaces each `{{TEXT}}` by the number of the first line of the program's source that holds TEXT.
std::string WithLineNumbers(std::string log, cl_program program) {
  size_t size = 0;
  Pocl().table->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  Pocl().table->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  for (size_t open = log.find("{{"); open != std::string::npos; open = log.find("{{")) {
    const size_t length = log.find("}}", open) - open - 2;
    const std::string before = source.substr(0, source.find(log.substr(open + 2, length)));
    log.replace(open, length + 4, std::to_string(1 + std::ranges::count(before, '\n')));
  }
  return log + '\0';
}

cl_int Play(KL_CALL(clGetProgramBuildInfo), Actor& device, cl_program program, cl_device_id handle,
            cl_uint name, size_t room, void* value, size_t* size) {
  if (device.build_log && name == CL_PROGRAM_BUILD_LOG) {
    return Answer(WithLineNumbers(*device.build_log, program), room, value, size);
  }
  if (device.build_log && name == CL_PROGRAM_BUILD_STATUS)
    return AnswerWith(CL_BUILD_ERROR, room, value, size);
  return KL_FORWARD(clGetProgramBuildInfo)(program, handle, name, room, value, size);
}

cl_int Play(KL_CALL(clGetKernelWorkGroupInfo), Actor& device, cl_kernel kernel, cl_device_id handle,
            cl_uint name, size_t room, void* value, size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE && device.kernel_group_limit != SIZE_MAX) {
    return AnswerWith(device.kernel_group_limit, room, value, size);
  }
  return KL_FORWARD(clGetKernelWorkGroupInfo)(kernel, handle, name, room, value, size);
}

cl_int Play(KL_CALL(clEnqueueNDRangeKernel), Actor& device, cl_command_queue queue, cl_kernel kernel,
            cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local,
            cl_uint waits, const cl_event* wait_list, cl_event* event) {
  size_t group = 1;
  for (cl_uint i = 0; local != nullptr && i < dimensions; ++i) group *= local[i];
  if (group > device.kernel_group_limit) return CL_INVALID_WORK_GROUP_SIZE;
  if (device.skips_launches) return KL_FORWARD(clEnqueueMarkerWithWaitList)(queue, waits, wait_list, event);
  return KL_FORWARD(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                            wait_list, event);
}

/// What a call does although it fails: the worst that a real driver may.
template <auto kSlot, typename... Arguments>
void PlayFailure(Call<kSlot> /*call*/, Arguments... /*arguments*/) {}

void PlayFailure(KL_CALL(clFinish), cl_command_queue queue) {
  KL_FORWARD(clFlush)(queue);
  if (!TheLedger().OwnerOf(queue)->has_hasty_waits) KL_FORWARD(clFinish)(queue);
}

void PlayFailure(KL_CALL(clWaitForEvents), cl_uint count, const cl_event* events) {
  KL_FORWARD(clWaitForEvents)(count, events);
}

void PlayFailure(KL_CALL(clEnqueueReadBuffer), cl_command_queue queue, cl_mem buffer, cl_bool /*blocking*/,
                 size_t offset, size_t size, void* to, cl_uint waits, const cl_event* wait_list,
                 cl_event* /*event*/) {
  Pocl().table->clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size / 2, to, waits, wait_list, nullptr);
}

template <typename T>
void AdoptResult(T result, Actor& device) {
  if constexpr (std::is_same_v<T, cl_context>) TheLedger().Adopt(result, Kind::kContext, &device);
  if constexpr (std::is_same_v<T, cl_command_queue>) TheLedger().Adopt(result, Kind::kQueue, &device);
  if constexpr (std::is_same_v<T, cl_mem>) TheLedger().Adopt(result, Kind::kBuffer, &device);
  if constexpr (std::is_same_v<T, cl_program>) TheLedger().Adopt(result, Kind::kProgram, &device);
  if constexpr (std::is_same_v<T, cl_kernel>) TheLedger().Adopt(result, Kind::kKernel, &device);
}

cl_int Play(KL_CALL(clCreateKernelsInProgram), Actor& device, cl_program program, cl_uint room,
            cl_kernel* kernels, cl_uint* count) {
  cl_uint made = 0;
  const cl_int status = KL_FORWARD(clCreateKernelsInProgram)(program, room, kernels, &made);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < made; ++i)
    AdoptResult(kernels[i], device);
  if (count != nullptr) *count = made;
  return status;
}

template <typename T>
void AdoptEvent(T argument, Actor& device) {
  if constexpr (std::is_same_v<T, cl_event*>) {
    if (argument != nullptr) TheLedger().Adopt(*argument, Kind::kEvent, &device);
  }
}

template <auto kSlot, typename Result>
struct Entry {
  std::string_view name;

  template <typename... Arguments>
  Result operator()(Arguments... arguments) const {
    const void* receiver = ReceiverOf(arguments...);
    Actor* owner = TheLedger().OwnerOf(receiver);
    const cl_int status = TheLedger().Enter(name, receiver);
    if (owner == nullptr) return Failure<Result>(CL_INVALID_VALUE, arguments...);
    // A failed release still releases, since no caller could do anything about that leak.
    const bool releases = name.starts_with("clRelease");
    if (status != CL_SUCCESS && !releases) {
      PlayFailure(Call<kSlot>(), arguments...);
      return Failure<Result>(status, arguments...);
    }
    if (releases || name.starts_with("clRetain")) TheLedger().Count(receiver, releases ? -1 : 1);
    const Result result = Play(Call<kSlot>(), *owner, arguments...);
    AdoptResult(result, *owner);
    if ((result == Result()) != std::is_pointer_v<Result>) (AdoptEvent(arguments, *owner), ...);
    return status == CL_SUCCESS ? result : Failure<Result>(status, arguments...);
  }
};

}  // namespace
}  // namespace fake

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and bracketed lists.
#define KL_DEFINE(result, name, parameters, arguments) \
  result name parameters { return fake::Entry<&cl_icd_dispatch::name, result>{#name} arguments; }
// NOLINTEND(bugprone-macro-parentheses)
KL_OPENCL_ENTRY_POINTS(KL_DEFINE)

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  const cl_int status = fake::TheLedger().Enter("clGetPlatformIDs", nullptr);
  return status != CL_SUCCESS ? status : fake::List(nullptr, 0, num_entries, platforms, num_platforms);
}

extern "C" CL_API_ENTRY void* clGetExtensionFunctionAddress(const char* func_name) {
  const bool is_listing = std::string_view(func_name) == "clIcdGetPlatformIDsKHR";
  return is_listing ? reinterpret_cast<void*>(&clGetPlatformIDs) : nullptr;
}
