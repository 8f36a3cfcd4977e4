#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/types/fault.h"
#include "translator/types/launch.h"

namespace kernlift::testing {

struct Launch {
  size_t items = 1;
  size_t group = 1;
  std::vector<std::vector<std::byte>> buffers;  ///< Updated by the run.
  std::vector<uint64_t> scalars;

  template <typename T>
  void Add(const std::vector<T>& elements) {
    std::memcpy(buffers.emplace_back(elements.size() * sizeof(T)).data(), elements.data(),
                elements.size() * sizeof(T));
  }
  template <typename T>
  T Get(size_t buffer, size_t index) const {
    T element;
    std::memcpy(&element, &buffers.at(buffer).at(index * sizeof(T)), sizeof(T));
    return element;
  }
};

/// A module emitted and built for the first OpenCL device. Throws, with the driver's log, if that fails.
class BuiltKernel {
 public:
  explicit BuiltKernel(const ir::Module& module, Target limits = {}, const Options& options = {});
  ~BuiltKernel();

  const Source& source() const { return source_; }
  FaultRecord Run(Launch& launch);

 private:
  struct State;
  Source source_;
  std::unique_ptr<State> state_;
};

}  // namespace kernlift::testing
