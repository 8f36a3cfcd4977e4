#pragma once

#include <jni.h>

#include <memory>
#include <vector>

#include "native/jvm/base/references.h"
#include "native/jvm/classes/class_directory.h"
#include "native/jvm/objects/table_memory.h"
#include "translator/api/program.h"

namespace kernlift::jvm {

struct FieldHandle {
  jfieldID id = nullptr;
  Weak owner;  ///< Only for a static field. The id is void once that class has gone.
};

/// A program's binding with every name looked up, so that a launch does no reflection. It keeps no class
/// alive.
struct Layout {
  struct NodeHandle {
    Weak type;
    bool is_array = false;                  ///< Or a string.
    std::vector<FieldHandle> fixed_fields;  ///< For `Node::fixed_bits`.
  };
  struct LinkHandle {
    FieldHandle field;
    bool is_direct = false;        ///< A field of a single, or a static one, that holds a single or null.
    bool is_typed = false;         ///< Its declared type alone proves its referent's class.
    bool is_listed = false;        ///< A buffer lists its referents.
    bool leads_to_tables = false;  ///< And to no single.
  };

  /// Needs: the classes that the translation of `binding` met, and a `binding` that outlives the result.
  /// Fails on a field that cannot be read, as when its class's initialiser throws.
  static Result<std::shared_ptr<const Layout>> Resolve(JNIEnv* env, const Binding& binding,
                                                       const ClassDirectory& classes);

  const Binding& binding;
  IdVector<NodeId, NodeHandle> nodes;
  IdVector<LinkId, LinkHandle> links;
  std::vector<FieldHandle> scalars;
  std::vector<FieldHandle> columns;  ///< By buffer.
  /// Nodes of one class that may share no object, unless one is pinned in the other.
  std::vector<std::vector<NodeId>> rivals;
  /// Whether reading takes more than following the direct links.
  bool needs_walk = false;
  std::unique_ptr<TableMemory> table_memory = std::make_unique<TableMemory>(binding.shape);
};

}  // namespace kernlift::jvm
