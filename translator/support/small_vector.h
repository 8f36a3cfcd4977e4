#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace kernlift {

/// A vector that keeps up to `kInline` items inside itself, so that a walk over many of them follows no
/// pointers. It converts to and from `std::vector`. Moving one invalidates its iterators.
template <typename T, uint32_t kInline>
requires std::is_trivially_copyable_v<T>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() = default;
  template <std::input_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(*first);
  }
  SmallVector(std::initializer_list<T> items) : SmallVector(items.begin(), items.end()) {}
  SmallVector(const std::vector<T>& items) : SmallVector(items.begin(), items.end()) {}
  SmallVector(std::vector<T>&& items) : size_(static_cast<uint32_t>(items.size())) {
    if (size_ > kInline) {
      far_ = std::make_unique<std::vector<T>>(std::move(items));
    } else {
      std::copy_n(items.begin(), size_, near_.begin());
    }
  }
  SmallVector(const SmallVector& other)
      : near_(other.near_),
        size_(other.size_),
        far_(other.far_ ? std::make_unique<std::vector<T>>(*other.far_) : nullptr) {}
  SmallVector(SmallVector&& other) noexcept
      : near_(other.near_), size_(std::exchange(other.size_, 0)), far_(std::move(other.far_)) {}
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) *this = SmallVector(other);
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    near_ = other.near_;
    size_ = std::exchange(other.size_, 0);
    far_ = std::move(other.far_);
    return *this;
  }
  ~SmallVector() = default;

  operator std::vector<T>() const { return {begin(), end()}; }

  T* data() { return far_ ? far_->data() : near_.data(); }
  const T* data() const { return far_ ? far_->data() : near_.data(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  const T& at(size_t index) const {
    if (index >= size_) throw std::out_of_range("no such item");
    return data()[index];
  }
  const T& front() const { return at(0); }
  const T& back() const { return at(size() - 1); }

  void resize(size_t count) {
    const size_t before = size_;
    if (count > kInline && !far_) far_ = std::make_unique<std::vector<T>>(begin(), end());
    if (far_) far_->resize(count);
    size_ = static_cast<uint32_t>(count);
    if (count > before) std::fill(begin() + before, end(), T{});
  }
  void pop_back() { resize(size() - 1); }
  void clear() { resize(0); }
  void push_back(T item) {
    if (far_ || size_ == kInline) {
      resize(size() + 1);
    } else {
      ++size_;
    }
    data()[size_ - 1] = item;
  }
  /// The items must not be this vector's own.
  template <std::input_iterator Iterator>
  void insert(const T* position, Iterator first, Iterator last) {
    const ptrdiff_t at = position - begin();
    const size_t before = size_;
    for (; first != last; ++first) push_back(*first);
    std::rotate(begin() + at, begin() + before, end());
  }

  friend bool operator==(const SmallVector& left, const SmallVector& right) {
    return std::ranges::equal(left, right);
  }

 private:
  std::array<T, kInline> near_{};
  uint32_t size_ = 0;
  std::unique_ptr<std::vector<T>> far_;  ///< All the items, once they have been too many.
};

}  // namespace kernlift
