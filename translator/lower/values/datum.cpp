#include "translator/lower/values/datum.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "translator/classfile/names.h"

namespace kernlift::lower {
namespace {

void CollectParts(Datum& datum, std::vector<Datum*>& parts) {
  if (!datum.is_reference || datum.CaseCount() > 1) parts.push_back(&datum);
  for (Object& object : datum.objects) {
    for (Datum& field : object.fields) CollectParts(field, parts);
  }
}

auto Outline(const Datum& datum) {
  return std::tuple(datum.is_reference, datum.type, datum.nullable, datum.objects.size());
}

}  // namespace

std::strong_ordering CompareTypes(const Data& left, const Data& right) {
  std::strong_ordering order = left.size() <=> right.size();
  for (size_t i = 0; i < left.size() && std::is_eq(order); ++i) {
    order = Outline(left[i]) <=> Outline(right[i]);
    for (size_t j = 0; j < left[i].objects.size() && std::is_eq(order); ++j) {
      order = left[i].objects[j].tag <=> right[i].objects[j].tag;
      if (std::is_eq(order)) order = CompareTypes(left[i].objects[j].fields, right[i].objects[j].fields);
    }
  }
  return order;
}

bool Widen(Datum& type, const Datum& datum) {
  if (type.is_reference != datum.is_reference || type.type != datum.type) {
    classfile::Malformed("values of different types meet in one variable");
  }
  bool grew = datum.nullable && !std::exchange(type.nullable, true);
  for (const Object& object : datum.objects) {
    const auto place = std::ranges::lower_bound(type.objects, object.tag, {}, &Object::tag);
    if (place != type.objects.end() && place->tag == object.tag) {
      grew |= Widen(place->fields, object.fields);
    } else {
      type.objects.insert(place, object);
      grew = true;
    }
  }
  return grew;
}

bool Widen(Data& types, const Data& data) {
  if (types.empty()) return !(types = data).empty();
  KL_INVARIANT(types.size() == data.size());
  bool grew = false;
  for (size_t i = 0; i < types.size(); ++i) grew |= Widen(types[i], data[i]);
  return grew;
}

std::vector<Datum*> PartsOf(Datum& datum) {
  std::vector<Datum*> parts;
  CollectParts(datum, parts);
  return parts;
}

std::vector<Datum*> PartsOf(Data& data) {
  std::vector<Datum*> parts;
  for (Datum& datum : data) CollectParts(datum, parts);
  return parts;
}

std::vector<ir::ValueId> ValuesOf(std::span<const Datum> data) {
  std::vector<ir::ValueId> values;
  values.reserve(data.size());
  for (const Datum& datum : data) values.push_back(datum.value);
  return values;
}

size_t CountObjects(const Data& data) {
  size_t count = 0;
  for (const Datum& datum : data) {
    for (const Object& object : datum.objects) count += 1 + CountObjects(object.fields);
  }
  return count;
}

size_t DepthOf(const Datum& datum) {
  size_t depth = 0;
  for (const Object& object : datum.objects) {
    for (const Datum& field : object.fields) depth = std::max(depth, 1 + DepthOf(field));
  }
  return depth;
}

}  // namespace kernlift::lower
