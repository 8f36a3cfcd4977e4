#include "translator/ir/ir.h"

namespace kernlift::ir {

std::vector<Frame> PathOf(const Module& module, LocationId location) {
  std::vector<Frame> path;
  for (; module.locations.Has(location); location = module.locations[location].caller) {
    // As in Java's own traces, the classes that the JVM makes for lambdas do not show. Nor do the kernels
    // that `Parallel` puts round them.
    const Frame& frame = module.locations[location].frame;
    if (frame.class_name.find("$$Lambda") == std::string::npos &&
        !frame.class_name.starts_with("dev.kernlift.internal.parallel.")) {
      path.push_back(frame);
    }
  }
  return path;
}

}  // namespace kernlift::ir
