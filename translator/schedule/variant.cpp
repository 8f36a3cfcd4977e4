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
  if (blocking.is_guarded) key += " guarded";
  if (tile.crews > 1) key += Format(" crews {}", tile.crews);
  if (tile.stages_terms) {
    key += " terms";
    for (const ir::ValueId term : blocking.terms) key += Format(" {}", Index(term));
  }
  if (const auto& own = blocking.iterations)
    key += Format(" from {} to {}", own->begins_at_zero ? "0" : KeyOf(own->begin), KeyOf(own->end));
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

std::string KeyOf(const Strip& strip) {
  std::string key = Format(" strip {}*{}{}", Index(strip.header), strip.iterations, strip.aligns ? "a" : "");
  for (const Strip::Row& row : strip.rows) {
    key += Format(" {}[{}]{}", Index(row.memory), Index(row.index), row.is_stored ? "=" : "");
    for (const auto& [value, offset] : row.loads) key += Format(",{}@{}", Index(value), offset);
  }
  return key;
}

std::string KeyOf(const Specialisation& special) {
  std::string key;
  for (const auto& [value, outcome, multiple] : special.shortcuts) {
    key += Format(" S{}={}-{}", Index(value), outcome, multiple);
  }
  for (const auto& [scalar, value] : special.constants) key += Format(" K{}={}", Index(scalar), value);
  for (const auto& [header, test, trips] : special.unrolled) key += Format(" U{}*{}", Index(header), trips);
  for (const auto& [header, iterations, stores_last, is_whole] : special.run_ahead)
    key += Format(" R{}*{}{}{}", Index(header), iterations, stores_last ? "s" : "", is_whole ? "w" : "");
  for (const Strip& strip : special.strips) key += KeyOf(strip);
  for (const RunAhead& hint : special.hinted) key += Format(" H{}*{}", Index(hint.header), hint.iterations);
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
  if (variant.mapping.tests_groups) key += " by groups";
  if (variant.mapping.alternates) key += " alternating";
  for (const AxisValue& known : variant.axis_values)
    key += Format(" {}={}+{}", Index(known.value), known.axis, known.offset);
  if (variant.blocking) key += KeyOf(*variant.blocking);
  key += KeyOf(variant.special);
  if (const auto& [lanes, axis, stride, covers_border, overlaps] = variant.bundle; lanes > 1) {
    key += Format(" lanes {} {} {}{}{}", lanes, axis, stride, covers_border ? " border" : "",
                  overlaps ? " overlapping" : "");
  }
  for (const ir::MemoryId memory : variant.streamed) key += Format(" streamed {}", Index(memory));
  for (const ir::MemoryId memory : variant.blended) key += Format(" blended {}", Index(memory));
  if (variant.tallying) {
    key += Format(" tally {}", variant.tallying->group);
    for (const Tally& tally : variant.tallying->tallies)
      key += Format(" {}[{}]", Index(tally.memory), tally.capacity);
  }
  if (const auto& loops = variant.member_loops)
    key += Format(" members {} {}", loops->lanes, loops->capacity);
  if (variant.has_meetings) key += " meetings";
  for (const ir::ValueId value : variant.unwrapped) key += Format(" W{}", Index(value));
  return key;
}

}  // namespace kernlift::schedule
