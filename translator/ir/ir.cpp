#include "translator/ir/ir.h"

namespace kernlift::ir {

std::vector<Frame> PathOf(const Module& module, LocationId location) {
  std::vector<Frame> path;
  for (; module.locations.Has(location); location = module.locations[location].caller) {
    path.push_back(module.locations[location].frame);
  }
  return path;
}

}  // namespace kernlift::ir
