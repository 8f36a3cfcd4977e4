// The native methods of workloads.HandDevice: one device, one queue and one kernel for the life of the JVM.

#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <clblast.h>
#include <jni.h>

#include <CL/opencl.hpp>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Buffer {
  cl::Buffer on_device;
  cl::Buffer on_host;
  void* mapped = nullptr;
  size_t bytes = 0;
};

struct Session {
  bool is_cpu = false;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Kernel kernel;
  std::vector<Buffer> buffers;
};

/// Never destroyed, since the driver may have gone by then.
Session& TheSession() {
  static auto* const session = new Session;
  return *session;
}

template <typename Work>
void Guarded(JNIEnv* env, Work work) {
  std::string failure;
  try {
    return work(TheSession());
  } catch (const cl::BuildError& error) {
    failure = "the build failed: ";
    for (const auto& [device, log] : error.getBuildLog()) failure += log;
  } catch (const cl::Error& error) {
    failure = std::string(error.what()) + " gave " + std::to_string(error.err());
  } catch (const std::exception& error) {
    failure = error.what();
  }
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), failure.c_str());
}

std::string ToString(JNIEnv* env, jstring text) {
  std::string bytes(static_cast<size_t>(env->GetStringUTFLength(text)), '\0');
  env->GetStringUTFRegion(text, 0, env->GetStringLength(text), bytes.data());
  return bytes;
}

cl::Device FindDevice(const std::string& name) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_NAME>().find(name) != std::string::npos) return device;
    }
  }
  throw std::runtime_error("the system's OpenCL library shows no device named " + name);
}

}  // namespace

extern "C" {

JNIEXPORT jboolean JNICALL Java_workloads_HandDevice_open(JNIEnv* env, jclass /*type*/, jstring name) {
  Guarded(env, [&](Session& session) {
    const cl::Device device = FindDevice(ToString(env, name));
    session.is_cpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
    session.context = cl::Context(device);
    session.queue = cl::CommandQueue(session.context, device);
  });
  return TheSession().is_cpu ? JNI_TRUE : JNI_FALSE;
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_build(JNIEnv* env, jclass /*type*/, jstring source,
                                                       jstring options) {
  Guarded(env, [&](Session& session) {
    const cl::Program program(session.context, ToString(env, source));
    program.build(ToString(env, options).c_str());
    session.kernel = cl::Kernel(program, "run");
  });
}

JNIEXPORT jint JNICALL Java_workloads_HandDevice_allocate(JNIEnv* env, jclass /*type*/, jlong bytes) {
  Guarded(env, [&](Session& session) {
    Buffer buffer;
    buffer.bytes = static_cast<size_t>(bytes);
    buffer.on_host = cl::Buffer(session.context, CL_MEM_ALLOC_HOST_PTR, buffer.bytes);
    buffer.mapped =
        session.queue.enqueueMapBuffer(buffer.on_host, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, buffer.bytes);
    buffer.on_device = session.is_cpu
                           ? cl::Buffer(session.context, CL_MEM_USE_HOST_PTR, buffer.bytes, buffer.mapped)
                           : cl::Buffer(session.context, CL_MEM_READ_WRITE, buffer.bytes);
    session.buffers.push_back(buffer);
  });
  return static_cast<jint>(TheSession().buffers.size()) - 1;
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_exchange(JNIEnv* env, jclass /*type*/, jint index,
                                                          jarray array, jboolean from_array) {
  Guarded(env, [&](Session& session) {
    const Buffer& buffer = session.buffers.at(index);
    void* elements = env->GetPrimitiveArrayCritical(array, nullptr);
    if (elements == nullptr) return;
    const bool in = from_array == JNI_TRUE;
    std::memcpy(in ? buffer.mapped : elements, in ? elements : buffer.mapped, buffer.bytes);
    env->ReleasePrimitiveArrayCritical(array, elements, 0);
  });
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_transfer(JNIEnv* env, jclass /*type*/, jint index,
                                                          jboolean to_device) {
  Guarded(env, [&](Session& session) {
    const Buffer& buffer = session.buffers.at(index);
    if (session.is_cpu) return;
    if (to_device == JNI_TRUE) {
      session.queue.enqueueWriteBuffer(buffer.on_device, CL_FALSE, 0, buffer.bytes, buffer.mapped);
    } else {
      session.queue.enqueueReadBuffer(buffer.on_device, CL_FALSE, 0, buffer.bytes, buffer.mapped);
    }
  });
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_setBuffer(JNIEnv* env, jclass /*type*/, jint position,
                                                           jint index) {
  Guarded(env,
          [&](Session& session) { session.kernel.setArg(position, session.buffers.at(index).on_device); });
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_setInt(JNIEnv* env, jobject /*device*/, jint position,
                                                        jint value) {
  Guarded(env, [&](Session& session) { session.kernel.setArg(position, value); });
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_launch(JNIEnv* env, jobject /*device*/, jint width,
                                                        jint height, jint group_width, jint group_height) {
  Guarded(env, [&](Session& session) {
    session.queue.enqueueNDRangeKernel(session.kernel, cl::NullRange, cl::NDRange(width, height),
                                       cl::NDRange(group_width, group_height));
  });
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_gemm(JNIEnv* env, jclass /*type*/, jint left, jint right,
                                                      jint product, jint side) {
  Guarded(env, [&](Session& session) {
    const auto memory = [&](jint index) { return session.buffers.at(index).on_device(); };
    const auto n = static_cast<size_t>(side);
    const clblast::StatusCode status = clblast::Gemm<float>(
        clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, n, n, n, 1,
        memory(left), 0, n, memory(right), 0, n, 0, memory(product), 0, n, &session.queue());
    if (status != clblast::StatusCode::kSuccess)
      throw cl::Error(static_cast<cl_int>(status), "clblast::Gemm");
  });
}

JNIEXPORT void JNICALL Java_workloads_HandDevice_await(JNIEnv* env, jobject /*device*/) {
  Guarded(env, [](Session& session) { session.queue.finish(); });
}

}  // extern "C"
