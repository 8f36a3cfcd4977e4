#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translator/support/ids.h"
#include "translator/support/primitive.h"
#include "translator/types/host.h"

namespace kernlift {

enum class NodeId : uint32_t {};
enum class LinkId : uint32_t {};

inline constexpr NodeId kKernelNode{0};
/// Stands for the holder of a static field.
inline constexpr NodeId kStatics = kNo<NodeId>;

inline constexpr const char* kStringClass = "java/lang/String";

/// Objects of one exact class that the kernel reaches.
///
/// A *single* is one object, reached through fields of other singles. A *table* is any number of objects,
/// reached through array elements or the fields of other tables; each distinct object takes one row, numbered
/// in the order that they are met. The arrays of a table lie end to end in row order.
///
/// A string counts as an array of chars. Each link has a node of its own for strings, so it makes no
/// difference to a shape which of them are the same object.
struct Node {
  bool IsString() const { return class_name == kStringClass; }

  std::string class_name;
  bool is_table = false;
  /// Singles of the same class that are this table's first rows, whether or not a link leads to them.
  std::vector<NodeId> pinned;
  /// A table of objects, or of arrays of one length, with none met twice: the nth referent of its only link
  /// is row n.
  bool regular = false;
  /// Only for a single array that stands for private memory: its length is part of the shape.
  std::optional<int32_t> length;
};

/// A reference field of a node, or the elements of a node of reference arrays.
struct Link {
  NodeId from = kStatics;
  std::optional<FieldName> field;  ///< Nothing for array elements.
  bool nullable = false;
  /// Where the referents belong, by class. A field of a single has one target, or none when it is
  /// null.
  std::vector<NodeId> targets;
};

/// The classes, nullness and aliasing that a translation relies on. A kernel object has the shape when
///  - every referent of every link is null on a nullable link, or has a target of its exact class;
///  - all links to one single lead to one object, and different singles are different objects, strings aside;
///  - an object or a primitive array, but no string, belongs to one node only, but for a single and the table
///  it is pinned in;
///  - regular tables are regular, and arrays with a `length` have it.
/// A single's first link comes before the links from it. Links from tables may form cycles.
struct Shape {
  IdVector<NodeId, Node> nodes;
  IdVector<LinkId, Link> links;
  /// The classes at which work items stop. The translation is out of date once one of them is initialised.
  std::vector<std::string> uninitialised_classes;
};

/// A value that is read afresh for each launch.
struct ScalarSource {
  enum class Kind : uint8_t {
    kField,   ///< `field` of the single `node`, or of `kStatics`.
    kLength,  ///< Of the single array `node`, or of each array of the regular table (0 if it has none).
    kHash,    ///< `hashCode()` of the single string `node`.
    kSeed,    ///< A random long.
  };
  Kind kind = Kind::kField;
  NodeId node = kStatics;
  FieldName field;
};

/// What fills a device buffer. Only `kElements` and `kColumn` are ever written.
struct BufferSource {
  enum class Kind : uint8_t {
    kElements,  ///< The contents of `node`'s primitive array, or of all its arrays end to end.
    kColumn,    ///< The primitive `field` of each row of `node`; a single has one row.
    kOffsets,   ///< An int for each array of the table `node`: where it starts.
    kLengths,   ///< An int for each array of the table `node`: its length.
    kTags,      ///< An int for each referent of `link`: 0 for null, else its target's `NodeId` plus one.
    kRows,      ///< An int for each referent of `link`: its row in its table, else 0.
    kText,      ///< The chars of `text`, a constant of the program.
  };
  Kind kind = Kind::kElements;
  NodeId node = kStatics;
  FieldName field;
  /// A link's referents are in the order of `from`'s rows, and for arrays in the order of their elements.
  LinkId link = kNo<LinkId>;
  std::u16string text;
};

}  // namespace kernlift
