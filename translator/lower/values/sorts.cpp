#include "translator/lower/values/sorts.h"

namespace kernlift::lower {

Tag Sorts::Intern(const Sort& sort) {
  const auto [entry, fresh] = tags_.try_emplace(sort);
  if (fresh) {
    const bool is_host = sort.kind == Sort::Kind::kHost;
    entry->second =
        static_cast<Tag>(is_host ? static_cast<int32_t>(sort.node) + 1 : -static_cast<int32_t>(tags_.size()));
    sorts_[entry->second] = &entry->first;
  }
  return entry->second;
}

PoolId Sorts::PoolFor(const std::string& key, const Pool& pool) {
  const auto [entry, fresh] = pool_ids_.try_emplace(key);
  if (fresh) entry->second = pools_.Add(pool);
  return entry->second;
}

uint32_t Sorts::FixedSlot(PoolId pool, const std::string& owner) {
  const auto [entry, fresh] = fixed_slots_.try_emplace({pool, owner});
  if (fresh) entry->second = pools_[pool].fixed_slots++;
  return entry->second;
}

}  // namespace kernlift::lower
