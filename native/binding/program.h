#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "native/runtime/base/outcome.h"
#include "native/runtime/memory/host_buffer.h"
#include "native/runtime/queue/device_context.h"
#include "translator/support/diagnostic.h"
#include "translator/types/launch.h"

/// Hand-written OpenCL C, on the contexts, queues and buffers that translated kernels use.
namespace kernlift::binding {

/// What a driver says of one parameter. All is empty where it keeps no such information.
struct Declaration {
  std::string space;  ///< `global`, `constant`, `local`, or `private` for a scalar.
  std::string type;   ///< Such as `float4*`.
  std::string name;
};

struct Entry {
  std::string name;
  std::vector<Declaration> parameters;
  uint64_t max_group_size = 0;
  uint64_t local_bytes = 0;  ///< Of the local arrays that it declares itself.
  cl::Kernel handle;
};

/// One argument of a call.
struct Argument {
  /// As Java's `HandWrittenProgram.Kind`.
  enum class Kind : uint8_t { kScalar, kLocal, kInput, kOutput };
  Kind kind = Kind::kScalar;
  std::string name;
  size_t bytes = 0;   ///< Of a scalar or a local array.
  uint64_t bits = 0;  ///< A scalar, in its low `bytes`.
  /// An input is copied in. An output is copied in and out, so that what the kernel leaves alone is kept.
  std::unique_ptr<runtime::HostBuffer> array;
};

/// A built program. One thread at a time may use it.
class Program {
 public:
  /// A failure carries the driver's log, and the file where the source was saved. A work item's own arrays
  /// take at least `private_bytes`.
  static Result<Program> Build(const driver::Device& device, const std::string& source,
                               uint64_t private_bytes);

  const std::vector<Entry>& entries() const { return entries_; }

  /// Runs one kernel over the sizes in `plan`, and waits for it. Two arguments that are one array share a
  /// buffer. Needs: arguments that suit the kernel.
  runtime::Outcome Run(size_t entry, const LaunchPlan& plan, const std::vector<Argument>& arguments,
                       runtime::QueueMode mode);

 private:
  Program(std::shared_ptr<runtime::DeviceContext> context, std::string source, uint64_t private_bytes,
          std::vector<Entry> entries)
      : context_(std::move(context)),
        source_(std::move(source)),
        private_bytes_(private_bytes),
        entries_(std::move(entries)) {}

  std::shared_ptr<runtime::DeviceContext> context_;
  std::string source_;  ///< To build it again after the device has been reset.
  uint64_t private_bytes_;
  std::vector<Entry> entries_;
};

}  // namespace kernlift::binding
