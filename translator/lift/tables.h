#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "translator/classfile/constant_pool.h"
#include "translator/ir/ir.h"

namespace kernlift::lift {

/// The class that `LambdaMetafactory` would make for one call site.
struct Lambda {
  std::vector<std::string> interfaces;
  std::string method;
  std::vector<std::string> descriptors;  ///< Of the method and its bridges.
  std::vector<std::string> captured;     ///< Descriptors.
  std::string instantiated;              ///< The method's descriptor with its type arguments filled in.
  classfile::MethodHandle target;
};

/// Fills a module's symbols, fault sites and locations, giving equal things one id.
class Tables {
 public:
  explicit Tables(ir::Module& module) : module_(module) {}

  const ir::Module& module() const { return module_; }

  ir::SymbolId Intern(const ir::Symbol& symbol);
  ir::SiteId Intern(const ExceptionRecipe& recipe);
  ir::LocationId Intern(const Frame& frame, ir::LocationId caller = kNo<ir::LocationId>);
  /// `location` as reached through the call at `caller`.
  ir::LocationId Under(ir::LocationId location, ir::LocationId caller);

  /// The symbol of a `kClosure`.
  ir::SymbolId Add(Lambda lambda);
  const Lambda& LambdaOf(ir::SymbolId symbol) const { return lambdas_.at(symbol); }

 private:
  /// A small class file can have one huge name copied thousands of times. Throws a `Refusal` past a limit.
  void CountLongText(size_t bytes);
  ir::SymbolId Append(const ir::Symbol& symbol);

  ir::Module& module_;
  size_t long_text_bytes_ = 0;
  std::map<ir::Symbol, ir::SymbolId> symbols_;
  std::map<ExceptionRecipe, ir::SiteId> sites_;
  std::map<std::pair<ir::LocationId, Frame>, ir::LocationId> locations_;
  std::map<ir::SymbolId, Lambda> lambdas_;
};

}  // namespace kernlift::lift
