#include "native/driver/shared_library.h"

#include <dlfcn.h>

#include "native/driver/signal_guard.h"

namespace kernlift::driver {

// The flags are the ICD loader's, so that a driver opens here exactly when it opens there.
SharedLibrary::SharedLibrary(const std::string& name) {
  const Modules before = LoadedModules();
  handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle_ != nullptr) {
    SignalGuard::ShieldFromModulesBut(before);
    return;
  }
  const char* error = dlerror();  // NOLINT(concurrency-mt-unsafe): its state is per thread.
  error_ = error != nullptr ? error : name + ": cannot be opened";
}

void* SharedLibrary::Find(const char* symbol) const {
  return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}

std::string FileContaining(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

}  // namespace kernlift::driver
