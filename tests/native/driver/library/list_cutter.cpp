// This library plays Khronos's loader, which cuts its list of drivers apart in the environment itself.

#include <cstdint>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCL's.
extern "C" [[gnu::visibility("default")]] int32_t clGetPlatformIDs(uint32_t /*room*/, void* /*platforms*/,
                                                                   uint32_t* count) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the tests have one thread.
  char* separator = std::strchr(std::getenv("OCL_ICD_FILENAMES"), ':');
  if (separator == nullptr) return -1;
  *separator = '\0';
  *count = 0;
  return 0;
}

extern "C" [[gnu::visibility("default")]] void clCreateContext() {}
// NOLINTEND(readability-identifier-naming)
