#pragma once

#include <string>
#include <vector>

#include "native/driver/opencl_c.h"
#include "native/driver/shared_library.h"

namespace kernlift::driver {

/// A library's way of listing its platforms. False where it has none.
class PlatformLister {
 public:
  /// `clGetPlatformIDs` where the library exports the API, else as `OfIcdDriver`.
  explicit PlatformLister(const SharedLibrary& library);
  /// `clIcdGetPlatformIDsKHR`, found as an ICD loader finds it.
  static PlatformLister OfIcdDriver(const SharedLibrary& library);

  explicit operator bool() const { return function_ != nullptr; }
  bool is_icd_driver() const { return is_icd_driver_; }
  std::string file() const;
  /// Gives OpenCL's status, and leaves `platforms` empty on a failure.
  cl_int List(std::vector<cl_platform_id>& platforms) const;

 private:
  PlatformLister(void* function, bool is_icd_driver) : function_(function), is_icd_driver_(is_icd_driver) {}

  void* function_;
  bool is_icd_driver_;
};

}  // namespace kernlift::driver
