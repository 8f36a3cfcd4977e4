#pragma once

#include <string>

#include "native/os/os.h"

namespace kernlift::driver {

/// A library opened at run time. It is never closed: drivers start threads and register exit handlers.
class SharedLibrary {
 public:
  /// Opens a path, or a bare name that the dynamic linker searches for.
  explicit SharedLibrary(const std::string& name) : handle_(os::OpenLibrary(name, error_)) {}

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it did not open, in the dynamic linker's own words.
  const std::string& error() const { return error_; }
  /// Null where the library has no such symbol.
  void* Find(const char* symbol) const {
    return handle_ != nullptr ? os::FindSymbol(handle_, symbol) : nullptr;
  }

 private:
  std::string error_;
  void* handle_;
};

}  // namespace kernlift::driver
