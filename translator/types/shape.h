#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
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

/// The value that some bits of a primitive field have.
struct FixedBits {
  FieldName field;
  uint64_t mask = 0;
  uint64_t bits = 0;

  bool operator==(const FixedBits&) const = default;
};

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
  std::vector<FixedBits> fixed_bits;  ///< Only for a single.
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

/// What a translation relies on of some views of native memory that overlap (see regions.h).
struct Region {
  /// The region that serves these accesses, for views that lie as `arranged`.
  static Region Of(std::vector<NodeId> views, Primitive wanted, int alignment, const Arrangement& arranged) {
    const auto grain = static_cast<size_t>(arranged.grain);
    const Primitive element = SizeOf(wanted) <= grain ? wanted : IntegerOfSize(grain);
    const int64_t banks = BankCount(arranged.bytes / static_cast<int64_t>(SizeOf(element)));
    return {std::move(views), wanted, alignment, element, banks, arranged.SkewModulo(alignment),
            arranged.barred};
  }
  bool operator==(const Region&) const = default;

  std::vector<NodeId> views;             ///< In ascending order.
  Primitive wanted = Primitive::kByte;   ///< The widest elements that serve all accesses.
  int alignment = 1;                     ///< The largest that the kernel tests addresses for.
  Primitive element = Primitive::kByte;  ///< On the device.
  int64_t banks = 1;
  std::optional<int> skew;  ///< As `Arrangement::SkewModulo`, for that alignment.
  Barred barred = Barred::kNo;
};

/// The classes, nullness and aliasing that a translation relies on. A kernel object has the shape when
///  - every referent of every link is null on a nullable link, or has a target of its exact class;
///  - all links to one single lead to one object, and different singles are different objects, strings aside;
///  - an object or a primitive array, but no string, belongs to one node only, but for a single and the table
///  it is pinned in;
///  - regular tables are regular, and arrays with a `length` have it;
///  - singles have their `fixed_bits`, and the views form exactly the `regions`.
/// A single's first link comes before the links from it. Links from tables may form cycles.
struct Shape {
  IdVector<NodeId, Node> nodes;
  IdVector<LinkId, Link> links;
  std::vector<Region> regions;  ///< In the order of their first nodes.
  /// The classes at which work items stop. The translation is out of date once one of them is initialised.
  std::vector<std::string> uninitialised_classes;
};

/// A value that is read afresh for each launch.
struct ScalarSource {
  enum class Kind : uint8_t {
    kField,       ///< `field` of the single `node`, or of `kStatics`.
    kLength,      ///< Of the single array `node`, or of each array of the regular table (0 if it has none).
    kHash,        ///< `hashCode()` of the single string `node`.
    kViewStart,   ///< The byte of its region at which the single view `node` starts.
    kViewBarred,  ///< Its `Barred`, as an int.
    kSeed,        ///< A random long.
  };
  Kind kind = Kind::kField;
  NodeId node = kStatics;
  FieldName field;
};

/// What fills a device buffer. Only `kElements`, `kColumn` and `kRegion` are ever written.
struct BufferSource {
  enum class Kind : uint8_t {
    kElements,     ///< The contents of `node`'s primitive array, or of all its arrays end to end. A single
                   ///< `byte[]` may be taken for wider elements.
    kColumn,       ///< The primitive `field` of each row of `node`; a single has one row.
    kOffsets,      ///< An int for each array of the table `node`: where it starts.
    kLengths,      ///< An int for each array of the table `node`: its length.
    kTags,         ///< An int for each referent of `link`: 0 for null, else its target's `NodeId` plus one.
    kRows,         ///< An int for each referent of `link`: its row in its table, else 0.
    kText,         ///< The chars of `text`, a constant of the program.
    kPrintLog,     ///< The launch's `PrintLog`.
    kRegion,       ///< One `bank` of the region whose first node is `node`.
    kViewStarts,   ///< As `ScalarSource::Kind::kViewStart`, for each row of the table `node`.
    kViewsBarred,  ///< As `ScalarSource::Kind::kViewBarred`, likewise.
  };
  Kind kind = Kind::kElements;
  NodeId node = kStatics;
  FieldName field;
  /// A link's referents are in the order of `from`'s rows, and for arrays in the order of their elements.
  LinkId link = kNo<LinkId>;
  std::u16string text;
  int64_t bank = 0;
};

}  // namespace kernlift
