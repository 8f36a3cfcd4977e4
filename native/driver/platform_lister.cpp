#include "native/driver/platform_lister.h"

#include <cstdlib>
#include <string>

#include "native/driver/icd_files.h"
#include "native/driver/signal_guard.h"

namespace kernlift::driver {

namespace {

/// Khronos's loader cuts its list of drivers apart where it stands in the environment, so that child
/// processes would inherit only the first. This puts the text back. Unlike `setenv`, that is safe beside
/// other threads.
class DriverListGuard {
 public:
  DriverListGuard() = default;
  ~DriverListGuard() {
    if (place_ != nullptr && place_ == Place() && text_ != place_) text_.copy(place_, text_.size());
  }
  DriverListGuard(const DriverListGuard&) = delete;
  DriverListGuard& operator=(const DriverListGuard&) = delete;

 private:
  static char* Place() { return std::getenv(kFilenamesVariable); }  // NOLINT(concurrency-mt-unsafe)

  char* const place_ = Place();
  const std::string text_ = place_ != nullptr ? place_ : "";
};

}  // namespace

PlatformLister::PlatformLister(const SharedLibrary& library)
    : PlatformLister(library.Find("clGetPlatformIDs"), false) {
  // Some ICD drivers export the listing and little else.
  if (function_ != nullptr && library.Find("clCreateContext") != nullptr) return;
  if (const PlatformLister driver = OfIcdDriver(library); driver) *this = driver;
}

PlatformLister PlatformLister::OfIcdDriver(const SharedLibrary& library) {
  constexpr const char* kName = "clIcdGetPlatformIDsKHR";
  using LookUp = void*(CL_API_CALL*)(const char*);
  const auto look_up = reinterpret_cast<LookUp>(library.Find("clGetExtensionFunctionAddress"));
  void* function = look_up != nullptr ? look_up(kName) : nullptr;
  return {function != nullptr ? function : library.Find(kName), true};
}

std::string PlatformLister::file() const { return os::FileContaining(function_); }

cl_int PlatformLister::List(std::vector<cl_platform_id>& platforms) const {
  const SignalGuard guard;
  const DriverListGuard list_guard;
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(function_);
  cl_uint count = 0;
  cl_int status = list(0, nullptr, &count);
  if (status == CL_SUCCESS && count > 0) {
    platforms.resize(count);
    status = list(count, platforms.data(), nullptr);
  }
  if (status != CL_SUCCESS) platforms.clear();
  std::erase(platforms, nullptr);
  return status;
}

}  // namespace kernlift::driver
