#include "native/runtime/compile/binary_cache.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".klbin";
constexpr size_t kDigestLength = 16;

/// FNV-1a. It names entries and finds damage; the key is compared in full, so a collision is only a miss.
std::string Digest(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return Format("{:016x}", hash);
}

/// An entry is this header, the binary's digest and the binary.
std::string Header(std::string_view key) { return Format("kernlift 1 {}\n{}", key.size(), key); }

}  // namespace

bool BinaryCache::IsWritable() const {
  if (folder_.empty()) return false;
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  return os::IsPrivateFolder(folder_) && os::MayWriteIn(folder_);
}

std::optional<std::string> BinaryCache::Load(std::string_view key) const {
  if (!os::IsPrivateFolder(folder_)) return std::nullopt;
  const fs::path path = PathOf(key);
  const std::string header = Header(key);
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error || size > max_bytes_ || size <= header.size() + kDigestLength) return std::nullopt;
  std::string entry(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(entry.data(), static_cast<std::streamsize>(size)) || !entry.starts_with(header)) {
    return std::nullopt;
  }
  std::string binary = entry.substr(header.size() + kDigestLength);
  if (entry.compare(header.size(), kDigestLength, Digest(binary)) != 0) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return binary;
}

void BinaryCache::Store(std::string_view key, std::string_view binary) const {
  if (!IsWritable()) return;
  // A draft left by a process that died has the suffix too, and so is trimmed in its turn.
  const std::string draft = os::WritePrivateFile(folder_ + "/draft-", kSuffix,
                                                 Format("{}{}{}", Header(key), Digest(binary), binary));
  if (draft.empty()) return;
  std::error_code error;
  fs::rename(draft, PathOf(key), error);
  if (error) fs::remove(draft, error);
  Trim();
}

std::string BinaryCache::PathOf(std::string_view key) const {
  return Format("{}/{}{}", folder_, Digest(key), kSuffix);
}

void BinaryCache::Trim() const {
  struct Entry {
    fs::file_time_type used;
    uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code listing;
  std::error_code error;
  for (fs::directory_iterator file(folder_, listing); !listing && file != fs::directory_iterator();
       file.increment(listing)) {
    if (file->path().extension() != kSuffix) continue;
    const uintmax_t bytes = file->file_size(error);
    if (!error) entries.push_back({file->last_write_time(error), bytes, file->path()});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept > max_bytes_) fs::remove(entry.path, error);
  }
}

}  // namespace kernlift::runtime
