#pragma once

#include <string>
#include <vector>

#include "native/driver/host.h"

namespace kernlift::driver {

/// A file that the dynamic linker could take for `libOpenCL.so.1`.
struct LoaderCopy {
  std::string file;
  std::string reason;   ///< Why the linker looks there, as in `LD_LIBRARY_PATH has /opt/stubs`.
  std::string removal;  ///< How to keep it from doing so, as in `Take /opt/stubs out of LD_LIBRARY_PATH`.
};

/// The distinct files, in the order in which Linux's dynamic linker tries them: what is preloaded, then the
/// folders of the executable's RPATH, of LD_LIBRARY_PATH, of ld.so.conf and of the system. Loads nothing.
std::vector<LoaderCopy> FindLoaderCopies(const Host& host);

}  // namespace kernlift::driver
