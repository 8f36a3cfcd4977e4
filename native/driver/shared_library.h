#pragma once

#include <string>

namespace kernlift::driver {

/// A library opened at run time. It is never closed: drivers start threads and register exit handlers.
class SharedLibrary {
 public:
  /// Opens a path, or a bare name that the dynamic linker searches for.
  explicit SharedLibrary(const std::string& name);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it did not open, in the dynamic linker's own words.
  const std::string& error() const { return error_; }
  /// Null where the library has no such symbol.
  void* Find(const char* symbol) const;

 private:
  void* handle_ = nullptr;
  std::string error_;
};

/// The file that the code at `address` was loaded from, or nothing.
std::string FileContaining(const void* address);

}  // namespace kernlift::driver
