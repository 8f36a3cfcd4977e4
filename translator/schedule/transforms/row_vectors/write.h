#pragma once

#include <vector>

#include "translator/ir/ir.h"
#include "translator/schedule/framework/fields.h"

namespace kernlift::schedule {

/// A loop that moves the elements of several iterations as vectors.
struct RowVectors {
  struct Load {
    void Visit(Fields& fields) { fields("value", value)("offset", offset); }

    ir::ValueId value{};
    int32_t offset = 0;  ///< From the row's index.
  };
  /// Elements of which each iteration takes the next.
  struct Row {
    void Visit(Fields& fields) {
      fields("memory", memory)("index", index)("stored", is_stored)("loads", loads);
    }

    ir::MemoryId memory{};
    ir::ValueId index{};
    bool is_stored = false;  ///< At that index, by the loop's only store to the memory.
    std::vector<Load> loads;
  };

  void Visit(Fields& fields) {
    fields("loop", header)("test", test)("iterations", iterations)("aligns", aligns)("rows", rows);
  }

  ir::BlockId header{};
  ir::BlockId test{};  ///< The only block that leaves the loop.
  uint32_t iterations = 0;
  bool aligns = false;  ///< Single iterations come first, until the first row is aligned.
  std::vector<Row> rows;
};

/// Puts a loop over the vectors in front of the loop as written, which runs the iterations that are left.
/// Needs: no proven checks. Leaves the ids of blocks and values alone.
void WriteRowVectors(const RowVectors& vectors, const ir::Module& module, ir::Function& item);

/// Whether the access is made as part of a vector.
bool IsInVector(const ir::Instruction& access, const RowVectors& vectors);

}  // namespace kernlift::schedule
