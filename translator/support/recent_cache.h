#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace kernlift {

/// The few entries of some kind that were used last. An entry is found by a test and not by a key, since most
/// serve many different requests. Safe to share between threads. No lock is held while a test runs, so a test
/// may call into the JVM.
template <typename T>
class RecentCache {
 public:
  using Entry = std::shared_ptr<const T>;
  using Entries = std::shared_ptr<const std::vector<Entry>>;

  explicit RecentCache(size_t capacity) : capacity_(capacity) {}

  /// The most recently used first. Later changes leave the result as it is.
  Entries All() const {
    const std::scoped_lock lock(mutex_);
    return entries_;
  }

  /// The most recently used entry that passes the test, or null.
  template <typename Test>
  Entry Find(const Test& passes) {
    const Entries known = All();
    for (const Entry& entry : *known) {
      if (!passes(entry)) continue;
      if (entry != known->front()) Put(entry);
      return entry;
    }
    return nullptr;
  }

  /// Makes it the most recently used, and drops the least recently used if there is no room.
  void Put(const Entry& entry) {
    Replace({entry}, [&](const Entry& other) { return other == entry; });
  }

  /// This test runs under the lock.
  template <typename Test>
  void RemoveIf(const Test& passes) {
    Replace({}, passes);
  }

 private:
  template <typename Test>
  void Replace(std::vector<Entry> first, const Test& is_dropped) {
    Entries old;  // Its entries are destroyed outside the lock.
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : *entries_) {
      if (first.size() < capacity_ && !is_dropped(entry)) first.push_back(entry);
    }
    old = std::exchange(entries_, std::make_shared<const std::vector<Entry>>(std::move(first)));
  }

  size_t capacity_;
  mutable std::mutex mutex_;
  Entries entries_ = std::make_shared<const std::vector<Entry>>();
};

}  // namespace kernlift
