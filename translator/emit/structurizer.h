#pragma once

#include <cstdint>
#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::emit {

enum class ScopeId : uint32_t {};
inline constexpr ScopeId kFunctionScope{0};

struct Statement {
  enum class Kind : uint8_t {
    kBlock,  ///< The instructions of `block`.
    kMoves,  ///< Assigns the arguments of `block`'s `edge` to their parameters.
    kIf,     ///< Runs `body` if `block` takes `edge`, else `otherwise`.
    kLoop,   ///< Repeats `body`, which starts with the header `block`.
    kExit,   ///< `block` returns or is a dead end.
    kBreak,
    kContinue,
    kGoto,  ///< To the label before `block`.
    kLabel,
    kGotoEnd,  ///< To the label that ends the body of the loop that `block` heads.
    kEndLabel,
  };
  Kind kind = Kind::kBlock;
  ir::BlockId block{};
  size_t edge = 0;
  ScopeId body = kNo<ScopeId>;
  ScopeId otherwise = kNo<ScopeId>;
};

struct Scope {
  int depth = 0;
  std::vector<Statement> statements;
};

/// A function as nested statements. Control enters a scope only at its start.
struct Structure {
  /// Drivers refuse deep nesting, and parse it recursively on the caller's stack. Past these depths, branches
  /// and then loops become gotos.
  static constexpr int kMaxBranchDepth = 20;
  static constexpr int kMaxLoopDepth = 40;

  IdVector<ScopeId, Scope> scopes;
};

/// Needs: a reducible function. Gives: each reachable block exactly once, and only the labels that are used.
/// A goto leads forward, except round a loop beyond `kMaxLoopDepth`.
Structure Structurize(const ir::Function& function, const ir::Cfg& cfg);

}  // namespace kernlift::emit
