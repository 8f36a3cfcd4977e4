#pragma once

#include <tuple>
#include <type_traits>

#include "native/driver/opencl_c.h"

using ContextCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

/// Every OpenCL call that we make on an object, as `X(result, name, (parameters), (arguments))`.
// clang-format off
#define KL_OPENCL_ENTRY_POINTS(X) \
  X(cl_int, clGetPlatformInfo, (cl_platform_id platform, cl_platform_info param_name, \
    size_t param_value_size, void* param_value, size_t* param_value_size_ret), (platform, param_name, \
    param_value_size, param_value, param_value_size_ret)) \
  X(cl_int, clGetDeviceIDs, (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, \
    cl_device_id* devices, cl_uint* num_devices), (platform, device_type, num_entries, devices, \
    num_devices)) \
  X(cl_int, clGetDeviceInfo, (cl_device_id device, cl_device_info param_name, size_t param_value_size, \
    void* param_value, size_t* param_value_size_ret), (device, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_context, clCreateContext, (const cl_context_properties* properties, cl_uint num_devices, \
    const cl_device_id* devices, ContextCallback pfn_notify, void* user_data, cl_int* errcode_ret), \
    (properties, num_devices, devices, pfn_notify, user_data, errcode_ret)) \
  X(cl_int, clRetainContext, (cl_context context), (context)) \
  X(cl_int, clReleaseContext, (cl_context context), (context)) \
  X(cl_int, clGetContextInfo, (cl_context context, cl_context_info param_name, size_t param_value_size, \
    void* param_value, size_t* param_value_size_ret), (context, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_command_queue, clCreateCommandQueue, (cl_context context, cl_device_id device, \
    cl_command_queue_properties properties, cl_int* errcode_ret), (context, device, properties, \
    errcode_ret)) \
  X(cl_int, clRetainCommandQueue, (cl_command_queue command_queue), (command_queue)) \
  X(cl_int, clReleaseCommandQueue, (cl_command_queue command_queue), (command_queue)) \
  X(cl_int, clGetCommandQueueInfo, (cl_command_queue command_queue, cl_command_queue_info param_name, \
    size_t param_value_size, void* param_value, size_t* param_value_size_ret), (command_queue, param_name, \
    param_value_size, param_value, param_value_size_ret)) \
  X(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, \
    cl_int* errcode_ret), (context, flags, size, host_ptr, errcode_ret)) \
  X(cl_mem, clCreateSubBuffer, (cl_mem buffer, cl_mem_flags flags, \
    cl_buffer_create_type buffer_create_type, const void* buffer_create_info, cl_int* errcode_ret), \
    (buffer, flags, buffer_create_type, buffer_create_info, errcode_ret)) \
  X(cl_int, clRetainMemObject, (cl_mem memobj), (memobj)) \
  X(cl_int, clReleaseMemObject, (cl_mem memobj), (memobj)) \
  X(cl_int, clGetMemObjectInfo, (cl_mem memobj, cl_mem_info param_name, size_t param_value_size, \
    void* param_value, size_t* param_value_size_ret), (memobj, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_program, clCreateProgramWithSource, (cl_context context, cl_uint count, const char** strings, \
    const size_t* lengths, cl_int* errcode_ret), (context, count, strings, lengths, errcode_ret)) \
  X(cl_program, clCreateProgramWithBinary, (cl_context context, cl_uint num_devices, \
    const cl_device_id* device_list, const size_t* lengths, const unsigned char** binaries, \
    cl_int* binary_status, cl_int* errcode_ret), (context, num_devices, device_list, lengths, binaries, \
    binary_status, errcode_ret)) \
  X(cl_int, clRetainProgram, (cl_program program), (program)) \
  X(cl_int, clReleaseProgram, (cl_program program), (program)) \
  X(cl_int, clBuildProgram, (cl_program program, cl_uint num_devices, const cl_device_id* device_list, \
    const char* options, BuildCallback pfn_notify, void* user_data), (program, num_devices, device_list, \
    options, pfn_notify, user_data)) \
  X(cl_int, clGetProgramInfo, (cl_program program, cl_program_info param_name, size_t param_value_size, \
    void* param_value, size_t* param_value_size_ret), (program, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_int, clGetProgramBuildInfo, (cl_program program, cl_device_id device, \
    cl_program_build_info param_name, size_t param_value_size, void* param_value, \
    size_t* param_value_size_ret), (program, device, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_kernel, clCreateKernel, (cl_program program, const char* kernel_name, cl_int* errcode_ret), \
    (program, kernel_name, errcode_ret)) \
  X(cl_int, clCreateKernelsInProgram, (cl_program program, cl_uint num_kernels, cl_kernel* kernels, \
    cl_uint* num_kernels_ret), (program, num_kernels, kernels, num_kernels_ret)) \
  X(cl_int, clRetainKernel, (cl_kernel kernel), (kernel)) \
  X(cl_int, clReleaseKernel, (cl_kernel kernel), (kernel)) \
  X(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void* arg_value), \
    (kernel, arg_index, arg_size, arg_value)) \
  X(cl_int, clGetKernelInfo, (cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, \
    void* param_value, size_t* param_value_size_ret), (kernel, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_int, clGetKernelArgInfo, (cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, \
    size_t param_value_size, void* param_value, size_t* param_value_size_ret), (kernel, arg_indx, \
    param_name, param_value_size, param_value, param_value_size_ret)) \
  X(cl_int, clGetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id device, \
    cl_kernel_work_group_info param_name, size_t param_value_size, void* param_value, \
    size_t* param_value_size_ret), (kernel, device, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_int, clWaitForEvents, (cl_uint num_events, const cl_event* event_list), (num_events, event_list)) \
  X(cl_int, clGetEventInfo, (cl_event event, cl_event_info param_name, size_t param_value_size, \
    void* param_value, size_t* param_value_size_ret), (event, param_name, param_value_size, param_value, \
    param_value_size_ret)) \
  X(cl_int, clRetainEvent, (cl_event event), (event)) \
  X(cl_int, clReleaseEvent, (cl_event event), (event)) \
  X(cl_int, clGetEventProfilingInfo, (cl_event event, cl_profiling_info param_name, \
    size_t param_value_size, void* param_value, size_t* param_value_size_ret), (event, param_name, \
    param_value_size, param_value, param_value_size_ret)) \
  X(cl_int, clFlush, (cl_command_queue command_queue), (command_queue)) \
  X(cl_int, clFinish, (cl_command_queue command_queue), (command_queue)) \
  X(cl_int, clEnqueueReadBuffer, (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, \
    size_t offset, size_t size, void* ptr, cl_uint num_events_in_wait_list, \
    const cl_event* event_wait_list, cl_event* event), (command_queue, buffer, blocking_read, offset, \
    size, ptr, num_events_in_wait_list, event_wait_list, event)) \
  X(cl_int, clEnqueueWriteBuffer, (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, \
    size_t offset, size_t size, const void* ptr, cl_uint num_events_in_wait_list, \
    const cl_event* event_wait_list, cl_event* event), (command_queue, buffer, blocking_write, offset, \
    size, ptr, num_events_in_wait_list, event_wait_list, event)) \
  X(cl_int, clEnqueueCopyBuffer, (cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, \
    size_t src_offset, size_t dst_offset, size_t size, cl_uint num_events_in_wait_list, \
    const cl_event* event_wait_list, cl_event* event), (command_queue, src_buffer, dst_buffer, src_offset, \
    dst_offset, size, num_events_in_wait_list, event_wait_list, event)) \
  X(cl_int, clEnqueueFillBuffer, (cl_command_queue command_queue, cl_mem buffer, const void* pattern, \
    size_t pattern_size, size_t offset, size_t size, cl_uint num_events_in_wait_list, \
    const cl_event* event_wait_list, cl_event* event), (command_queue, buffer, pattern, pattern_size, \
    offset, size, num_events_in_wait_list, event_wait_list, event)) \
  X(void*, clEnqueueMapBuffer, (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, \
    cl_map_flags map_flags, size_t offset, size_t size, cl_uint num_events_in_wait_list, \
    const cl_event* event_wait_list, cl_event* event, cl_int* errcode_ret), (command_queue, buffer, \
    blocking_map, map_flags, offset, size, num_events_in_wait_list, event_wait_list, event, errcode_ret)) \
  X(cl_int, clEnqueueUnmapMemObject, (cl_command_queue command_queue, cl_mem memobj, void* mapped_ptr, \
    cl_uint num_events_in_wait_list, const cl_event* event_wait_list, cl_event* event), (command_queue, \
    memobj, mapped_ptr, num_events_in_wait_list, event_wait_list, event)) \
  X(cl_int, clEnqueueNDRangeKernel, (cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim, \
    const size_t* global_work_offset, const size_t* global_work_size, const size_t* local_work_size, \
    cl_uint num_events_in_wait_list, const cl_event* event_wait_list, cl_event* event), (command_queue, \
    kernel, work_dim, global_work_offset, global_work_size, local_work_size, num_events_in_wait_list, \
    event_wait_list, event)) \
  X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue command_queue, cl_uint num_events_in_wait_list, \
    const cl_event* event_wait_list, cl_event* event), (command_queue, num_events_in_wait_list, \
    event_wait_list, event))
// clang-format on

namespace kernlift::driver {

/// The object whose driver takes a call: the first argument, or the first of a list.
template <typename... Rest>
const void* ReceiverOf(const void* object, const Rest&... /*rest*/) {
  return object;
}

inline const void* ReceiverOf(cl_uint count, const cl_event* events) {
  return count > 0 ? events[0] : nullptr;
}

inline const void* ReceiverOf(const cl_context_properties* /*properties*/, cl_uint count,
                              const cl_device_id* devices, ContextCallback /*notify*/, void* /*data*/,
                              cl_int* /*status*/) {
  return count > 0 ? devices[0] : nullptr;
}

/// Fails a call. One that gives an object or an address reports its status through its last argument.
template <typename Result, typename... Arguments>
Result Failure(cl_int status, [[maybe_unused]] Arguments... arguments) {
  if constexpr (std::is_pointer_v<Result>) {
    cl_int* out = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if (out != nullptr) *out = status;
    return nullptr;
  } else {
    return status;
  }
}

}  // namespace kernlift::driver
