#pragma once

#include <string>

#include "translator/lift/recipes.h"
#include "translator/lower/state/world.h"
#include "translator/lower/values/coder.h"
#include "translator/support/refusal.h"

namespace kernlift::lower {

/// Thrown on meeting the result of something already refused.
struct AlreadyRefused : std::exception {};

/// Where lowering is: the function being built, and where its exceptions go.
struct Scope {
  Scope(Round& current, Instance& building, ir::Function& function, ir::LocationId call_path)
      : round(current),
        knowledge(current.knowledge),
        graph(current.knowledge.graph),
        classes(current.translation.classes),
        tables(current.translation.tables),
        instance(building),
        code(function),
        path(call_path) {}

  const Sort& SortOf(const Object& object) const { return knowledge.sorts[object.tag]; }
  Datum Make(const Sort& sort, Data fields = {}) const {
    return Datum::Of({knowledge.sorts.Intern(sort), std::move(fields)});
  }
  /// Stands in for the result of an instruction that was refused.
  Datum Unknown(ir::Type type);

  bool IsInstance(const Object& object, const std::string& class_name) const;
  /// `datum` without the objects that the JVM's type rules keep from being a `class_name`.
  Datum Narrow(Datum datum, const std::string& class_name) const;
  ir::ValueId InstanceOf(const Datum& reference, const std::string& class_name);
  /// Like `Coder::Cases`, but gives up on an unknown object.
  Datum Cases(const Datum& reference, ir::Type result, const std::function<Datum(const Object&)>& visit);

  /// How many values fill the recipe of `site`.
  size_t ValueCountOf(ir::SiteId site) const;

  Round& round;
  Knowledge& knowledge;
  HostGraph& graph;
  classfile::ClassLibrary& classes;
  lift::Tables& tables;
  Instance& instance;
  Coder code;
  ir::LocationId path;      ///< As in `InstanceKey`.
  Join* catcher = nullptr;  ///< Takes one datum, the exception.
};

}  // namespace kernlift::lower
