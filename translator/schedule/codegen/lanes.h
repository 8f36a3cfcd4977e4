#pragma once

#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {

/// How a value differs between the work items in the lanes of a vector.
enum class Spread : uint8_t {
  kUniform,      ///< One scalar serves every lane that is running.
  kConsecutive,  ///< An i32 that grows by one from lane to lane. The scalar is the first lane's.
  kVarying,
};

/// One of the user's values, for all lanes.
struct Lanes {
  ir::ValueId value = kNo<ir::ValueId>;
  Spread spread = Spread::kUniform;

  bool operator==(const Lanes&) const = default;
};

/// Stands for a condition that is known to hold.
inline constexpr ir::ValueId kAlways = kNo<ir::ValueId>;

/// Writes single instructions for a vector of work items.
class LaneWriter : public Writer {
 public:
  LaneWriter(const ir::Module& module, ir::Function& function, uint32_t lanes,
             const std::vector<ir::MemoryId>& blended)
      : Writer(function), module_(module), lanes_(static_cast<uint8_t>(lanes)), blended_(blended) {}

  ir::Type VectorOf(ir::Type type) const { return {type.kind, lanes_}; }
  ir::ValueId Vector(const Lanes& lanes);
  /// The vector of ints that starts at `first` and grows by `stride`.
  ir::ValueId Ramp(ir::ValueId first, uint32_t stride);

  Lanes Compute(const ir::Instruction& instruction, ir::Type type, const std::vector<Lanes>& operands);
  /// `mask` holds in the lanes that run, of which there is at least one; it may be `kAlways`.
  Lanes Load(ir::MemoryId memory, ir::Type type, const Lanes& index, ir::ValueId mask);
  void Store(ir::MemoryId memory, const Lanes& index, const Lanes& value, ir::ValueId mask);

 private:
  ir::ValueId Lane(ir::ValueId vector, size_t lane);

  const ir::Module& module_;
  uint8_t lanes_;
  const std::vector<ir::MemoryId>& blended_;
};

}  // namespace kernlift::schedule
