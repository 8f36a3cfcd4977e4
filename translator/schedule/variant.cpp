#include "translator/schedule/variant.h"

#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

std::string KeyOf(const Affine& form) {
  std::string key = Format("({},{},{}", form.base, form.pass, form.counter);
  for (const uint32_t factor : form.axes) key += Format(",{}", factor);
  return key + ")";
}

std::string KeyOf(const Blocking& blocking) {
  const Tile& tile = blocking.tile;
  std::string key = Format(" block {} {} {} {} {}", Index(blocking.header), Index(blocking.test), tile.depth,
                           tile.unroll, tile.is_shared ? "local" : "private");
  for (const auto& sizes : {tile.group, tile.registers, tile.cover})
    key += Format(" {}x{}", sizes[0], sizes[1]);
  for (const Cell& cell : blocking.cells) {
    key += Format(" C{}={}{}", Index(cell.memory), Index(cell.initial), KeyOf(cell.index));
  }
  for (const Operand& operand : blocking.operands) {
    key += Format(" {}{}{}", operand.runs_along_loop ? 'L' : 'A', Index(operand.load), KeyOf(operand.index));
  }
  for (const Induction& induction : blocking.inductions) {
    key += Format(" I{}{}", Index(induction.value), KeyOf(induction.form));
  }
  return key;
}

}  // namespace

std::string KeyOf(const Variant& variant) {
  std::string key = "checks ";
  for (const bool proven : variant.proven) key += proven ? '-' : 'c';
  for (const uint32_t capacity : variant.capacities) {
    if (capacity != 0) key += Format(" [{}]", capacity);
  }
  if (variant.unnested) key += Format(" unnested {}", *variant.unnested);
  key += " axes ";
  for (const MappedAxis& axis : variant.mapping.axes) {
    key += Format("{}{}", axis.dimension, axis.is_lowest ? "" : "'");
  }
  if (variant.mapping.is_padded) key += " padded";
  for (const AxisValue& known : variant.axis_values) key += Format(" {}={}", Index(known.value), known.axis);
  if (variant.blocking) key += KeyOf(*variant.blocking);
  if (variant.lanes > 1) key += Format(" lanes {} {}", variant.lanes, variant.lane_stride);
  if (variant.tallying) {
    key += Format(" tally {}", variant.tallying->group);
    for (const Tally& tally : variant.tallying->tallies)
      key += Format(" {}[{}]", Index(tally.memory), tally.capacity);
  }
  return key;
}

}  // namespace kernlift::schedule
