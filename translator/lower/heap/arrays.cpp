#include "translator/lower/heap/arrays.h"

#include "translator/lift/recipes.h"
#include "translator/lower/heap/cells.h"
#include "translator/lower/heap/characters.h"
#include "translator/lower/heap/memory_spaces.h"
#include "translator/lower/heap/throwing.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {

using classfile::IsReference;
using ir::Op;
using ir::ValueId;

namespace {

Cell ElementsOf(const Sort& sort) { return {sort.pool, "", sort.class_name.substr(1)}; }

std::string Here(const Scope& scope) { return std::to_string(Index(scope.code.location())); }

/// Checks that `count` elements from `start` fit the array; with no count, that `start` is not negative.
void CheckSpan(Scope& scope, const Object& array, ValueId start, ValueId count, std::string_view side) {
  Coder& code = scope.code;
  const std::string element = scope.SortOf(array).class_name.substr(1);
  const std::string type =
      IsReference(element) ? "object array" : std::string(NameOf(PrimitiveOf(element[0])));
  const auto site = [&](const std::string& which) {
    const std::string message = "arraycopy: " + which + " index {} out of bounds for " + type + "[{}]";
    return scope.tables.Intern(lift::Throwing("ArrayIndexOutOfBoundsException", message, 2));
  };
  const ValueId length = LengthOf(scope, array);
  if (count == kNo<ValueId>) {
    return Require(scope, code.Compare(Op::kLe, code.Int(0), start), site(std::string(side)),
                   {start, length});
  }
  const ValueId fits = code.Compare(Op::kLe, count, code.Binary(Op::kSub, length, start));
  Require(scope, fits, site(Format("last {}", side)), {code.Binary(Op::kAdd, start, count), length});
}

void CopyBetween(Scope& scope, const Object& from, const Object& to, const Data& arguments) {
  Coder& code = scope.code;
  const ValueId source = arguments[1].value;
  const ValueId target = arguments[3].value;
  const ValueId count = arguments[4].value;
  const std::string& from_class = scope.SortOf(from).class_name;
  const std::string& to_class = scope.SortOf(to).class_name;
  const auto holds_references = [](const std::string& name) {
    return name.starts_with('[') && IsReference(name.substr(1));
  };
  if (!(holds_references(from_class) && holds_references(to_class)) &&
      (from_class != to_class || from_class[0] != '[')) {
    return Require(scope, code.Bool(false),
                   scope.tables.Intern(lift::Throwing("ArrayStoreException", "arraycopy: type mismatch")));
  }
  CheckSpan(scope, from, source, kNo<ValueId>, "source");
  CheckSpan(scope, to, target, kNo<ValueId>, "destination");
  const auto negative =
      lift::Throwing("ArrayIndexOutOfBoundsException", "arraycopy: length {} is negative", 1);
  Require(scope, code.Compare(Op::kLe, code.Int(0), count), scope.tables.Intern(negative), {count});
  CheckSpan(scope, from, source, count, "source");
  CheckSpan(scope, to, target, count, "destination");
  // Within one array, a copy to higher indices runs backwards.
  const ValueId backwards = from.tag == to.tag ? code.Compare(Op::kLt, source, target) : code.Bool(false);
  code.Repeat(count, [&](ValueId step) {
    const ValueId from_end = code.Binary(Op::kSub, code.Binary(Op::kSub, count, code.Int(1)), step);
    const ValueId offset = code.Fold(Op::kSelect, ir::kI32, {backwards, from_end, step});
    const Datum element = GetElement(scope, from, code.Binary(Op::kAdd, source, offset));
    PutElement(scope, to, code.Binary(Op::kAdd, target, offset), element);
  });
}

}  // namespace

Datum NewArray(Scope& scope, const std::string& class_name, ValueId length, const std::string& site) {
  const std::optional<int32_t> known = scope.code.Known(length);
  const Sort sort = ArraySort(scope, class_name, known, site);
  Data fields = Allocate(scope, sort.pool);
  if (!known) {
    fields.push_back(scope.code.Wrap(length));
    Reserve(scope, ElementsOf(sort), length);
  }
  Datum array = scope.Make(sort, std::move(fields));
  scope.code.Repeat(length, [&](ValueId index) {
    StoreCell(scope, ElementsOf(sort), array.objects[0], index, DefaultOf(scope, class_name.substr(1)));
  });
  return array;
}

Datum ArraysOf(const Scope& scope, Datum reference, std::string_view element) {
  std::erase_if(reference.objects, [&](const Object& object) {
    const Sort& sort = scope.SortOf(object);
    if (!sort.class_name.starts_with('[')) return sort.kind != Sort::Kind::kUnknown;
    // The JVM has one instruction for all arrays of references, and one for bytes and booleans.
    char letter = sort.class_name[1];
    if (letter == '[' || letter == 'Z') letter = letter == '[' ? 'L' : 'B';
    return !element.empty() && letter != element[0];
  });
  return reference;
}

ValueId LengthOf(Scope& scope, const Object& array) {
  const Sort& sort = scope.SortOf(array);
  if (sort.kind == Sort::Kind::kHost) return HostLength(scope, array);
  if (sort.kind == Sort::Kind::kCharacters) return CharactersOf(scope, array.fields[0].objects[0]).length;
  const std::optional<int32_t> length = scope.knowledge.sorts.pools()[sort.pool].length;
  return length ? scope.code.Int(*length) : array.fields[1].value;
}

Place ElementPlace(Scope& scope, const Object& array, ValueId index) {
  const Sort& sort = scope.SortOf(array);
  if (sort.kind == Sort::Kind::kArray) return CellPlace(scope, ElementsOf(sort), array, index);
  return {HostElements(scope, sort.node, PrimitiveOf(sort.class_name[1])), HostPosition(scope, array, index)};
}

Datum GetElement(Scope& scope, const Object& array, ValueId index) {
  const Sort& sort = scope.SortOf(array);
  if (sort.kind == Sort::Kind::kCharacters)
    return scope.code.Wrap(CharactersOf(scope, array.fields[0].objects[0]).at(index));
  if (!IsReference(sort.class_name.substr(1))) return Load(scope, ElementPlace(scope, array, index));
  if (sort.kind == Sort::Kind::kArray) return LoadCell(scope, ElementsOf(sort), array, index);
  return FollowElement(scope, sort.node, HostPosition(scope, array, index));
}

void PutElement(Scope& scope, const Object& array, ValueId index, const Datum& value) {
  const Sort& sort = scope.SortOf(array);
  if (sort.kind == Sort::Kind::kCharacters) return NeedOwnCharacters(scope, sort);
  if (!value.is_reference) {
    const Place place = ElementPlace(scope, array, index);
    return scope.code.Do(Op::kStore, {place.index, value.value}, place.memory);
  }
  if (sort.kind == Sort::Kind::kHost) {
    throw Refusal(
        codes::kReferenceStore,
        Format("the code stores a reference in {}, an array that outlives the work item",
               scope.graph.NameOf(sort.node)),
        "Fill the array with objects before the launch and store to their fields, or store the numbers in "
        "arrays of primitives.");
  }
  const std::string component = classfile::ClassOfDescriptor(sort.class_name.substr(1));
  for (const Object& object : value.objects) {
    if (scope.IsInstance(object, component)) continue;
    const std::string name = lift::BinaryName(scope.SortOf(object).class_name);
    Require(scope, scope.code.Not(scope.code.HasTag(value, object.tag)),
            scope.tables.Intern(lift::Throwing("ArrayStoreException", name)));
  }
  StoreCell(scope, ElementsOf(sort), array, index, value);
}

Datum CloneArray(Scope& scope, const Object& array) {
  const ValueId length = LengthOf(scope, array);
  Datum copy = NewArray(scope, scope.SortOf(array).class_name, length, Here(scope));
  scope.code.Repeat(length, [&](ValueId index) {
    PutElement(scope, copy.objects[0], index, GetElement(scope, array, index));
  });
  return copy;
}

Datum CharArrayOf(Scope& scope, const Object& string) {
  const ir::LocationId here = scope.code.location();
  Datum view = scope.Make({.kind = Sort::Kind::kCharacters, .class_name = "[C", .location = here},
                          {Datum::Of(string)});
  return scope.round.translation.copied_strings.contains(here) ? CloneArray(scope, view.objects[0]) : view;
}

void NeedOwnCharacters(Scope& scope, const Sort& view) {
  scope.round.translation.copied_strings.insert(view.location);
  scope.knowledge.is_obsolete = true;
}

void CopyArray(Scope& scope, const Data& arguments) {
  RequireNotNull(scope, arguments[0], "arraycopy: the source is null");
  RequireNotNull(scope, arguments[2], "arraycopy: the destination is null");
  scope.Cases(arguments[0], ir::kRef, [&](const Object& from) {
    return scope.Cases(arguments[2], ir::kRef, [&](const Object& to) {
      CopyBetween(scope, from, to, arguments);
      return Datum::Nothing();
    });
  });
}

}  // namespace kernlift::lower
