#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "translator/lower/values/datum.h"
#include "translator/types/binding.h"

namespace kernlift::lower {

/// What a memory of the module is for.
struct Purpose {
  std::optional<BufferSource> source;  ///< For a global one.
  PoolId pool = kNo<PoolId>;           ///< Whose slots it has a part of.
  PoolId holds = kNo<PoolId>;          ///< Whose slots its elements name.
};

/// Declares a module's scalars and memories on first use, and remembers what each stands for.
class Storage {
 public:
  /// Clears the module's scalars and memories.
  explicit Storage(ir::Module& module);

  ir::ScalarId ScalarFor(const ScalarSource& source, const ir::Scalar& scalar);
  ir::MemoryId BufferFor(const BufferSource& source, const ir::Memory& memory);
  /// A local or private memory, known by `key`.
  ir::MemoryId MemoryFor(const std::string& key, const ir::Memory& memory, const Purpose& purpose = {});

  const IdVector<ir::MemoryId, Purpose>& purposes() const { return purposes_; }

  /// Drops the scalars and memories that the module's code does not use, and puts the global memories first.
  void Compact();
  /// Describes the scalars and buffers of a compacted module.
  void Describe(Binding& binding) const;

 private:
  ir::Module& module_;
  std::map<std::tuple<ScalarSource::Kind, NodeId, FieldName>, ir::ScalarId> scalars_;
  std::map<std::tuple<BufferSource::Kind, NodeId, FieldName, LinkId, std::u16string, int64_t, Primitive>,
           ir::MemoryId>
      buffers_;
  std::map<std::string, ir::MemoryId> others_;
  IdVector<ir::ScalarId, ScalarSource> sources_;
  IdVector<ir::MemoryId, Purpose> purposes_;
};

}  // namespace kernlift::lower
