#include "translator/emit/structurizer.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "translator/ir/loops.h"

namespace kernlift::emit {
namespace {

using ir::BlockId;
constexpr BlockId kNowhere = kNo<BlockId>;

/// Where a block goes. Each has one place, fixed by its immediate dominator: on its only incoming edge, after
/// the dominator's own statements, or after the outermost loop that it leaves.
struct Place {
  bool is_on_edge = false;
  bool is_header = false;
  bool is_open_loop = false;
  std::vector<BlockId> joins;  ///< The blocks that follow it, in reverse postorder.
  std::vector<BlockId> exits;  ///< The blocks that follow its loop, likewise.
};

/// A scope that is being filled.
struct Cursor {
  ScopeId scope;
  BlockId follower;  ///< Where control goes when it falls off the end.
  BlockId continue_target = kNowhere;
  BlockId break_target = kNowhere;
  std::vector<BlockId> pending;  ///< The next block is last.

  BlockId Next() const { return pending.empty() ? follower : pending.back(); }
  void Defer(const std::vector<BlockId>& blocks) {
    pending.insert(pending.end(), blocks.rbegin(), blocks.rend());
  }
};

class Structurizer {
 public:
  Structurizer(const ir::Function& function, const ir::Cfg& cfg)
      : function_(function), cfg_(cfg), places_(function.blocks.size()) {}

  Structure Run() {
    KL_INVARIANT(cfg_.IsReducible());
    PlaceBlocks();
    Cursor cursor{.scope = structure_.scopes.Add({}), .follower = kNowhere, .pending = {ir::kEntryBlock}};
    Fill(cursor);
    for (Scope& scope : structure_.scopes) {
      std::erase_if(scope.statements, [&](const Statement& statement) {
        return (statement.kind == Statement::Kind::kLabel || statement.kind == Statement::Kind::kEndLabel) &&
               !labels_.contains({statement.kind, statement.block});
      });
    }
    return std::move(structure_);
  }

 private:
  const std::vector<ir::Edge>& EdgesOf(BlockId block) const {
    return function_.blocks[block].terminator.edges;
  }

  bool HasOneWayIn(BlockId block) const {
    return std::ranges::count_if(cfg_.Predecessors(block),
                                 [&](BlockId from) { return !cfg_.Dominates(block, from); }) == 1;
  }

  bool IsLeaf(BlockId block) const {
    return cfg_.Dominated(block).empty() && EdgesOf(block).size() < 2 && !places_[block].is_header;
  }

  void PlaceBlocks() {
    const ir::Loops loops(function_, cfg_);
    for (const ir::Loop& loop : loops.all()) places_[loop.header].is_header = true;
    for (const BlockId block : cfg_.order()) {
      if (block == ir::kEntryBlock) continue;
      const BlockId dominator = cfg_.Dominator(block);
      BlockId left = kNowhere;
      for (ir::LoopId loop = loops.Innermost(dominator);
           loop != kNo<ir::LoopId> && !loops.Contains(loop, block); loop = loops[loop].parent) {
        left = loops[loop].header;
      }
      if (left != kNowhere) {
        places_[left].exits.push_back(block);
      } else if (HasOneWayIn(block)) {
        places_[block].is_on_edge = true;
      } else {
        places_[dominator].joins.push_back(block);
      }
    }
    // Only one exit can be reached by `break`, so the short ones stay where they leave.
    for (Place& place : places_) {
      if (place.exits.size() < 2) continue;
      for (const BlockId exit : place.exits) places_[exit].is_on_edge = IsLeaf(exit) && HasOneWayIn(exit);
      std::erase_if(place.exits, [&](BlockId exit) { return places_[exit].is_on_edge; });
    }
  }

  void Add(const Cursor& cursor, Statement statement) {
    structure_.scopes[cursor.scope].statements.push_back(statement);
  }
  int DepthOf(const Cursor& cursor) const { return structure_.scopes[cursor.scope].depth; }

  Cursor Nest(const Cursor& outer, BlockId follower) {
    return {structure_.scopes.Add({DepthOf(outer) + 1}), follower, outer.continue_target, outer.break_target};
  }

  void Fill(Cursor& cursor) {
    while (!cursor.pending.empty()) {
      const BlockId block = cursor.pending.back();
      cursor.pending.pop_back();
      Add(cursor, {Statement::Kind::kLabel, block});
      cursor.Defer(places_[block].exits);
      if (places_[block].is_header && DepthOf(cursor) < Structure::kMaxLoopDepth) {
        AddLoop(cursor, block);
      } else {
        AddBlock(cursor, block);
      }
    }
  }

  void AddLoop(const Cursor& cursor, BlockId header) {
    Cursor body = Nest(cursor, header);
    body.continue_target = header;
    body.break_target = cursor.Next();
    places_[header].is_open_loop = true;
    AddBlock(body, header);
    Fill(body);
    places_[header].is_open_loop = false;
    Add(body, {Statement::Kind::kEndLabel, header});
    Add(cursor, {.kind = Statement::Kind::kLoop, .block = header, .body = body.scope});
  }

  void AddBlock(Cursor& cursor, BlockId block) {
    Add(cursor, {Statement::Kind::kBlock, block});
    cursor.Defer(places_[block].joins);
    switch (EdgesOf(block).size()) {
      case 0: return Add(cursor, {Statement::Kind::kExit, block});
      case 1: return Follow(cursor, block, 0);
      default: return AddBranch(cursor, block);
    }
  }

  bool LeadsToOwnBlock(BlockId block, size_t edge) const {
    const BlockId target = EdgesOf(block)[edge].target;
    return places_[target].is_on_edge && !cfg_.Dominates(target, block);
  }

  void Follow(Cursor& cursor, BlockId block, size_t edge) {
    const auto& [target, arguments] = EdgesOf(block)[edge];
    if (!arguments.empty()) Add(cursor, {Statement::Kind::kMoves, block, edge});
    if (LeadsToOwnBlock(block, edge)) return cursor.pending.push_back(target);
    if (target == cursor.Next()) return;
    if (target == cursor.continue_target) return Add(cursor, {Statement::Kind::kContinue, block});
    if (target == cursor.break_target) return Add(cursor, {Statement::Kind::kBreak, block});
    const bool is_open = places_[target].is_open_loop;
    labels_.emplace(is_open ? Statement::Kind::kEndLabel : Statement::Kind::kLabel, target);
    Add(cursor, {is_open ? Statement::Kind::kGotoEnd : Statement::Kind::kGoto, target});
  }

  ScopeId Arm(const Cursor& cursor, BlockId block, size_t edge, BlockId follower) {
    Cursor arm = Nest(cursor, follower);
    Follow(arm, block, edge);
    Fill(arm);
    return arm.scope;
  }

  /// An edge whose arm is short and does not go on to `next`, so that the other arm needs no `else`.
  std::optional<size_t> FindGuard(BlockId block, BlockId next) const {
    for (const size_t edge : {0U, 1U}) {
      if (!LeadsToOwnBlock(block, edge) && EdgesOf(block)[edge].target != next) return edge;
    }
    for (const size_t edge : {0U, 1U}) {
      const BlockId target = EdgesOf(block)[edge].target;
      if (!LeadsToOwnBlock(block, edge) || !IsLeaf(target)) continue;
      if (EdgesOf(target).empty() || EdgesOf(target)[0].target != next) return edge;
    }
    return std::nullopt;
  }

  void AddBranch(Cursor& cursor, BlockId block) {
    const bool is_deep = DepthOf(cursor) >= Structure::kMaxBranchDepth;
    std::optional<size_t> guard = FindGuard(block, is_deep ? kNowhere : cursor.Next());
    if (!guard && is_deep) {
      const BlockId deferred = EdgesOf(block)[1].target;
      places_[deferred].is_on_edge = false;
      cursor.pending.push_back(deferred);
      guard = 1;
    }
    if (guard) {
      Add(cursor, {Statement::Kind::kIf, block, *guard, Arm(cursor, block, *guard, kNowhere)});
      return Follow(cursor, block, 1 - *guard);
    }
    const auto is_empty = [&](size_t edge) {
      return !LeadsToOwnBlock(block, edge) && EdgesOf(block)[edge].arguments.empty();
    };
    const size_t first = is_empty(0) ? 1 : 0;
    Statement branch{Statement::Kind::kIf, block, first, Arm(cursor, block, first, cursor.Next())};
    if (!is_empty(1 - first)) branch.otherwise = Arm(cursor, block, 1 - first, cursor.Next());
    Add(cursor, branch);
  }

  const ir::Function& function_;
  const ir::Cfg& cfg_;
  IdVector<BlockId, Place> places_;
  std::set<std::pair<Statement::Kind, BlockId>> labels_;
  Structure structure_;
};

}  // namespace

Structure Structurize(const ir::Function& function, const ir::Cfg& cfg) {
  return Structurizer(function, cfg).Run();
}

}  // namespace kernlift::emit
