#pragma once

#include <string>

#include "translator/lift/recipes.h"
#include "translator/lower/coder.h"
#include "translator/lower/world.h"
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
  /// Goes on only where `reference` is null or a `class_name`.
  Datum Cast(const Datum& reference, const std::string& class_name);
  /// Like `Coder::Cases`, but gives up on an unknown object.
  Datum Cases(const Datum& reference, ir::Type result, const std::function<Datum(const Object&)>& visit);

  /// How many values fill the recipe of `site`.
  size_t ValueCountOf(ir::SiteId site) const;
  /// The exception of `site`, made here.
  Datum Exception(ir::SiteId site, const std::vector<ir::ValueId>& values, const Data& causes = {});
  /// Throws a non-null exception: to the catcher if there is one, else out of the work item.
  void Raise(const Datum& exception);
  /// Goes on only where `holds`; elsewhere raises the exception of `site`.
  void Require(ir::ValueId holds, ir::SiteId site, const std::vector<ir::ValueId>& values = {});
  /// Goes on only where `index` is below `length`, unsigned.
  void RequireIndex(ir::ValueId index, ir::ValueId length,
                    const ExceptionRecipe& recipe = lift::OutOfBounds());
  void RequireNotNull(const Datum& reference, const std::string& message);
  /// Goes on only if the class may be used. Otherwise the work item stops here for the host to initialise it,
  /// or throws as Java does if that has failed.
  void RequireInitialised(const std::string& class_name);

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
