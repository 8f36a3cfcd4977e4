#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/lower/values/sorts.h"
#include "translator/lower/values/storage.h"

namespace kernlift::lower {

/// The call stack of one recursion, in private memory. It has one memory for each place in a frame, with an
/// element for each depth. Calls share the places of a type.
class Frames {
 public:
  /// One value of a frame.
  struct Item {
    ir::Type type;
    /// For a ref whose slot the recursion might otherwise hand out again.
    PoolId holds = kNo<PoolId>;

    auto operator<=>(const Item&) const = default;
  };

  /// `key` tells this stack from others.
  Frames(ir::Module& module, Storage& storage, std::string key, std::string name, ir::LocationId location)
      : module_(module),
        storage_(storage),
        key_(std::move(key)),
        name_(std::move(name)),
        location_(location) {}

  /// The memory for each of the items of a frame. Frames that start with equal items have those in the same
  /// places.
  std::vector<ir::MemoryId> Place(const std::vector<Item>& items);
  static void Store(ir::Builder& code, ir::MemoryId place, ir::ValueId depth, ir::ValueId value);
  static ir::ValueId Load(ir::Builder& code, ir::MemoryId place, ir::ValueId depth, ir::Type type);

  /// Once all frames are placed: chooses how many the stack has room for, and gives that number.
  uint32_t Size(const IdVector<PoolId, Pool>& pools);

 private:
  ir::Module& module_;
  Storage& storage_;
  std::string key_;
  std::string name_;
  ir::LocationId location_;
  std::map<std::pair<Item, size_t>, ir::MemoryId> places_;
};

}  // namespace kernlift::lower
