#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kernlift::runtime {

/// Built programs on disk, shared by all of one user's processes. Nothing here fails: a folder that cannot be
/// used, or an entry that is damaged, is a miss. Entries are machine code, so a folder that another user
/// could write to is never used.
class BinaryCache {
 public:
  static constexpr uint64_t kDefaultMaxBytes = uint64_t{256} << 20;

  /// An empty `folder` gives a cache that holds nothing.
  explicit BinaryCache(std::string folder, uint64_t max_bytes = kDefaultMaxBytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  bool IsOn() const { return !folder_.empty(); }
  /// Whether `Store` has somewhere to write. Creates the folder.
  bool IsWritable() const;

  /// What was stored under exactly this key.
  std::optional<std::string> Load(std::string_view key) const;

  /// Replaces the entry in one step, then removes the entries longest unused until the rest fit. Other files
  /// in the folder are left alone.
  void Store(std::string_view key, std::string_view binary) const;

 private:
  std::string PathOf(std::string_view key) const;
  void Trim() const;

  std::string folder_;
  uint64_t max_bytes_;
};

}  // namespace kernlift::runtime
