#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace kernlift {

/// The position that a typed index stands for.
template <typename Id>
requires std::is_enum_v<Id>
constexpr size_t Index(Id id) { return static_cast<size_t>(id); }

/// The id that names nothing.
template <typename Id>
inline constexpr Id kNo = static_cast<Id>(UINT32_MAX);

/// The ids from zero up to a count, for range-based loops.
template <typename Id>
class IdRange {
 public:
  struct Iterator {
    uint32_t position;
    Id operator*() const { return static_cast<Id>(position); }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(size_t count) : count_(static_cast<uint32_t>(count)) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  uint32_t count_;
};

/// A vector that only its own kind of id can index. A bad id throws rather than reads foreign memory.
template <typename Id, typename T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(size_t count, const T& value = T()) : items_(count, value) {}

  Id Add(T item) {
    items_.push_back(std::move(item));
    return static_cast<Id>(items_.size() - 1);
  }
  decltype(auto) operator[](Id id) { return items_.at(Index(id)); }
  decltype(auto) operator[](Id id) const { return items_.at(Index(id)); }
  bool Has(Id id) const { return Index(id) < items_.size(); }
  /// The ids at the time of the call; items added later are not among them.
  IdRange<Id> ids() const { return IdRange<Id>(items_.size()); }

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  void resize(size_t count, const T& value = T()) { items_.resize(count, value); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  bool operator==(const IdVector&) const = default;

 private:
  std::vector<T> items_;
};

}  // namespace kernlift
