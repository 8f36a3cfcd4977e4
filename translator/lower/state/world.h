#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "translator/classfile/class_library.h"
#include "translator/ir/cfg.h"
#include "translator/lift/tables.h"
#include "translator/lower/host/authors.h"
#include "translator/lower/host/budget.h"
#include "translator/lower/host/host_graph.h"
#include "translator/lower/host/initialisers.h"
#include "translator/lower/host/region_plan.h"
#include "translator/lower/values/foresight.h"
#include "translator/lower/values/sorts.h"
#include "translator/lower/values/storage.h"
#include "translator/types/printing.h"

/// Lowering specialises each method for the types of its arguments, on optimistic assumptions: no object
/// needs an identity, no field is written, no link has more targets than seen so far. A round that disproves
/// one is followed by another. What a round may rely on is kept here in three layers, by how long it lasts.
namespace kernlift::lower {

struct LiftedMethod {
  ir::Function function;
  ir::Cfg cfg;
};

/// What exceptions must carry besides their constructors' arguments.
struct ExceptionNeeds {
  bool identity = false;         ///< The kernel compares two from one place, or has one suppress another.
  std::set<std::string> fields;  ///< The classes whose fields it reads.
};

struct Instance;
struct Round;
struct Scope;
struct WalkRequest;

/// Lowering is recursive: a call is lowered by walking its method or by an intrinsic, and both make calls.
/// The code for calls reaches those two through here, so that no module depends on one above it.
struct Stages {
  bool (*walk_method)(Round& round, const WalkRequest& request, Instance& instance, ir::Function& function);
  std::optional<Datum> (*call_intrinsic)(Scope& scope, classfile::ResolvedMethod method,
                                         const Data& arguments);
};

/// Lasts for the whole translation.
struct Translation {
  Translation(Host& from, const Decider& decider, Budget& work, Stages above)
      : stages(above),
        host(from),
        decide(decider),
        budget(work),
        classes(std::bind_front(&Translation::ReadClass, this), std::bind_front(&Host::NoteUses, &from)) {}

  std::optional<std::vector<uint8_t>> ReadClass(const std::string& name) {
    // Getting a class from the JVM takes about as long as this.
    constexpr size_t kStepsPerClass = 3000;
    budget.SpendOnce(kStepsPerClass);
    return host.ClassBytes(name);
  }

  const Stages stages;
  Host& host;
  const Decider& decide;  ///< May be empty.
  Budget& budget;
  Authors authors;
  classfile::ClassLibrary classes;
  Initialisers initialisers{host, classes, budget};
  ir::Module module{.form = ir::Form::kSlots};
  lift::Tables tables{module};
  std::map<const classfile::Method*, LiftedMethod> lifted;
  NodePlacement placement;
  std::set<std::string> pooled_classes;     ///< Whose objects need an identity.
  std::set<ir::LocationId> copied_strings;  ///< The calls of `toCharArray()` whose arrays need one.
  ExceptionNeeds exception_needs;
};

struct InstanceKey {
  const classfile::Method* method = nullptr;
  Data arguments;
  /// For a call in a `try`, or one that passes an exception in or out, the calls from there to here, since
  /// its exceptions carry their stack. Else `kNo`.
  ir::LocationId path = kNo<ir::LocationId>;

  bool operator<(const InstanceKey& other) const {
    if (method != other.method) return std::less()(method, other.method);
    return path != other.path ? path < other.path : std::is_lt(CompareTypes(arguments, other.arguments));
  }
};

/// Lasts until an object turns out to need another sort.
struct Knowledge {
  explicit Knowledge(Translation& translation)
      : graph(translation.host, translation.classes, translation.placement),
        exceptions_have(translation.exception_needs) {}

  HostGraph graph;
  RegionPlan regions{graph};
  ExceptionNeeds exceptions_have;
  Sorts sorts;
  /// The type of each field of pooled objects, and of the elements of private arrays.
  std::map<std::pair<PoolId, std::string>, Datum> cells;
  /// The sorts in private arrays, by the index at which they are stored if that is a constant.
  std::map<std::pair<PoolId, std::optional<int32_t>>, std::set<Tag>> element_sorts;
  /// The types that each recursive instance has been seen to give.
  std::map<InstanceKey, Data> recursive_results;
  /// The primitive fields of singles that the kernel stores to.
  std::set<std::pair<NodeId, FieldName>> written;
  /// The kernel's own primitive fields that it reads. A store to any other can only be meant for the host.
  std::set<FieldName> read_by_kernel;
  std::set<NodeId> local_arrays;
  std::set<NodeId> constant_arrays;
  bool is_obsolete = false;
};

struct Problem {
  Diagnostic diagnostic;
  bool is_certain = false;  ///< The round had not yet found an object to be of the wrong sort.
};

/// A method as specialised for one list of argument types.
struct Instance {
  ir::FunctionId function{};
  Author author = Author::kUser;
  /// Its result, then the exception if it was called in a `try`. Empty if it never returns.
  Data results;
  std::optional<Foresight> foreseen_result;
  bool allocates = false;     ///< Slots, itself or through calls that must be inlined.
  bool stores_slots = false;  ///< Into objects or arrays, itself or through calls.
  bool sizes_memory = false;  ///< By a value that only the launch can bound, itself or through calls.
  bool must_inline = false;
};

/// A method that is being lowered.
struct Activation {
  classfile::ResolvedMethod method;
  const InstanceKey* key = nullptr;
  ir::LocationId call{};
  size_t start = 0;  ///< The steps that the round had taken by then.
};

/// One attempt at lowering the whole kernel. It starts by clearing the module's functions and storage.
struct Round {
  Round(Translation& whole, Knowledge& known) : translation(whole), knowledge(known), storage(whole.module) {
    whole.module.functions = {};
    whole.budget.StartRound();
  }

  Translation& translation;
  Knowledge& knowledge;
  Storage storage;
  std::map<InstanceKey, Instance> instances;
  std::map<InstanceKey, Instance> anticipated;  ///< Those that were called before they were finished.
  std::vector<Activation> stack;
  std::vector<Problem> problems;
  std::vector<PrintSite> print_sites;
  std::map<NodeId, ir::MemoryId> local_memories;
  std::map<FieldName, ir::MemoryId> item_fields;     ///< The kernel's own fields, as each work item's copy.
  ir::MemoryId exception_count = kNo<ir::MemoryId>;  ///< Gives exceptions their identity.
  ir::MemoryId random_state = kNo<ir::MemoryId>;     ///< Of the work item's `ThreadLocalRandom`.
  bool is_strict = false;                            ///< As in `Binding`.
  bool is_cut_short = false;
  bool is_stale = false;  ///< It relied on something that it then disproved.
};

}  // namespace kernlift::lower
