#include "translator/lift/tables.h"

#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::lift {

void Tables::CountLongText(size_t bytes) {
  constexpr size_t kUsualBytes = 1024;
  constexpr size_t kMaxLongTextBytes = size_t{8} << 20;
  if (bytes > kUsualBytes) long_text_bytes_ += bytes;
  if (long_text_bytes_ > kMaxLongTextBytes) {
    throw Refusal(codes::kTooLarge, "the code uses very long names or strings too many times",
                  "Shorten them.");
  }
}

ir::SymbolId Tables::Append(const ir::Symbol& symbol) {
  CountLongText(symbol.owner.size() + symbol.name.size() + symbol.descriptor.size());
  return module_.symbols.Add(symbol);
}

ir::SymbolId Tables::Intern(const ir::Symbol& symbol) {
  const auto known = symbols_.find(symbol);
  return known != symbols_.end() ? known->second : symbols_.emplace(symbol, Append(symbol)).first->second;
}

ir::SiteId Tables::Intern(const ExceptionRecipe& recipe) {
  const auto [entry, fresh] = sites_.try_emplace(recipe);
  if (fresh) entry->second = module_.sites.Add(recipe);
  return entry->second;
}

ir::LocationId Tables::Intern(const Frame& frame, ir::LocationId caller) {
  const auto [entry, fresh] = locations_.try_emplace({caller, frame});
  if (fresh) {
    entry->second = module_.locations.Add({frame, caller});
    CountLongText(frame.class_name.size() + frame.method.size() + frame.file.size());
  }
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
  const ir::SymbolId symbol = Append({target.owner, target.name, target.descriptor});
  for (const std::string& name : lambda.interfaces) CountLongText(name.size());
  for (const std::string& descriptor : lambda.descriptors) CountLongText(descriptor.size());
  CountLongText(lambda.method.size() + lambda.instantiated.size());
  lambdas_.emplace(symbol, std::move(lambda));
  return symbol;
}

}  // namespace kernlift::lift
