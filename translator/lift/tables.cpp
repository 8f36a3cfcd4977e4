#include "translator/lift/tables.h"

namespace kernlift::lift {

ir::SymbolId Tables::Intern(const ir::Symbol& symbol) {
  const auto [entry, fresh] = symbols_.try_emplace(symbol);
  if (fresh) entry->second = module_.symbols.Add(symbol);
  return entry->second;
}

ir::SiteId Tables::Intern(const ExceptionRecipe& recipe) {
  const auto [entry, fresh] = sites_.try_emplace(recipe);
  if (fresh) entry->second = module_.sites.Add(recipe);
  return entry->second;
}

ir::LocationId Tables::Intern(const Frame& frame, ir::LocationId caller) {
  const auto [entry, fresh] = locations_.try_emplace({caller, frame});
  if (fresh) entry->second = module_.locations.Add({frame, caller});
  return entry->second;
}

ir::LocationId Tables::Under(ir::LocationId location, ir::LocationId caller) {
  if (caller == kNo<ir::LocationId>) return location;
  const std::vector<Frame> path = ir::PathOf(module_, location);
  for (auto frame = path.rbegin(); frame != path.rend(); ++frame) caller = Intern(*frame, caller);
  return caller;
}

ir::SymbolId Tables::Add(Lambda lambda) {
  const classfile::MemberName& target = lambda.target.member;
  const ir::SymbolId symbol = module_.symbols.Add({target.owner, target.name, target.descriptor});
  lambdas_.emplace(symbol, std::move(lambda));
  return symbol;
}

}  // namespace kernlift::lift
