#include "translator/schedule/variant.h"

#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

std::string KeyOf(const Affine& form) {
  std::string key = Format("({},{},{}", form.base, form.pass, form.counter);
  for (const uint32_t factor : form.axes) key += Format(",{}", factor);
  return key + ")";
}

std::string KeyOf(const TiledLoop& tiled) {
  const Tile& tile = tiled.tile;
  std::string key = Format(" block {} {} {} {} {}", Index(tiled.header), Index(tiled.test), tile.depth,
                           tile.unroll, tile.is_shared ? "local" : "private");
  for (const auto& sizes : {tile.group, tile.registers, tile.cover})
    key += Format(" {}x{}", sizes[0], sizes[1]);
  if (tiled.is_guarded) key += " guarded";
  if (tile.teams > 1) key += Format(" crews {}", tile.teams);
  if (tile.is_cooperative) {
    key += " terms";
    for (const ir::ValueId term : tiled.terms) key += Format(" {}", Index(term));
  }
  if (const auto& own = tiled.iterations)
    key += Format(" from {} to {}", own->begins_at_zero ? "0" : KeyOf(own->begin), KeyOf(own->end));
  for (const Cell& cell : tiled.cells) {
    key += Format(" C{}={}{}", Index(cell.memory), Index(cell.initial), KeyOf(cell.index));
  }
  for (const Operand& operand : tiled.operands) {
    key += Format(" {}{}{}", operand.runs_along_loop ? 'L' : 'A', Index(operand.load), KeyOf(operand.index));
  }
  for (const Induction& induction : tiled.inductions) {
    key += Format(" I{}{}", Index(induction.value), KeyOf(induction.form));
  }
  return key;
}

std::string KeyOf(const RowVectors& vectors) {
  std::string key = Format(" strip {}*{}{}", Index(vectors.header), vectors.iterations, vectors.aligns ? "a" : "");
  for (const RowVectors::Row& row : vectors.rows) {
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
  for (const RowVectors& vectors : special.strips) key += KeyOf(vectors);
  for (const SpeculatedLoop& hint : special.hinted) key += Format(" H{}*{}", Index(hint.header), hint.iterations);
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
  if (variant.tiled) key += KeyOf(*variant.tiled);
  key += KeyOf(variant.special);
  if (const auto& [lanes, axis, stride, covers_border, overlaps] = variant.coarsening; lanes > 1) {
    key += Format(" lanes {} {} {}{}{}", lanes, axis, stride, covers_border ? " border" : "",
                  overlaps ? " overlapping" : "");
  }
  for (const ir::MemoryId memory : variant.streamed) key += Format(" streamed {}", Index(memory));
  for (const ir::MemoryId memory : variant.blended) key += Format(" blended {}", Index(memory));
  if (variant.privatisation) {
    key += Format(" tally {}", variant.privatisation->group);
    for (const PrivateCopy& array : variant.privatisation->copies)
      key += Format(" {}[{}]", Index(array.memory), array.capacity);
  }
  if (const auto& loops = variant.member_loops)
    key += Format(" members {} {}", loops->lanes, loops->capacity);
  if (variant.has_meetings) key += " meetings";
  for (const ir::ValueId value : variant.unwrapped) key += Format(" W{}", Index(value));
  return key;
}

}  // namespace kernlift::schedule
