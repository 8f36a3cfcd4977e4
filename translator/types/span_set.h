#pragma once

#include <algorithm>
#include <vector>

#include "translator/types/span.h"

namespace kernlift {

/// Some of an array's elements, as spans in ascending order that do not touch.
class SpanSet {
 public:
  const std::vector<Span>& spans() const { return spans_; }
  bool empty() const { return spans_.empty(); }
  Span hull() const { return empty() ? Span{} : Span{spans_.front().begin, spans_.back().end}; }

  bool Contains(Span span) const {
    const auto found = std::ranges::lower_bound(spans_, span.end, {}, &Span::end);
    return span.empty() || (found != spans_.end() && Covers(*found, span));
  }

  void Add(Span span) {
    if (Contains(span)) return;
    const auto first = std::ranges::lower_bound(spans_, span.begin, {}, &Span::end);
    const auto last = std::ranges::upper_bound(spans_, span.end, {}, &Span::begin);
    if (first != last) span = Hull(span, {first->begin, std::prev(last)->end});
    spans_.insert(spans_.erase(first, last), span);
  }

  void Remove(Span span) {
    if (span.empty()) return;
    const auto first = std::ranges::upper_bound(spans_, span.begin, {}, &Span::end);
    const auto last = std::ranges::lower_bound(spans_, span.end, {}, &Span::begin);
    if (first >= last) return;
    const Span before{first->begin, span.begin};
    const Span after{span.end, std::prev(last)->end};
    auto place = spans_.erase(first, last);
    if (!after.empty()) place = spans_.insert(place, after);
    if (!before.empty()) spans_.insert(place, before);
  }

  /// The parts of the span that are not in the set.
  std::vector<Span> GapsIn(Span span) const {
    std::vector<Span> gaps;
    auto next = std::ranges::upper_bound(spans_, span.begin, {}, &Span::end);
    for (; next != spans_.end() && next->begin < span.end; span.begin = next++->end) {
      if (span.begin < next->begin) gaps.push_back({span.begin, next->begin});
    }
    if (!span.empty()) gaps.push_back(span);
    return gaps;
  }

  bool Meets(Span span) const {
    const auto next = std::ranges::upper_bound(spans_, span.begin, {}, &Span::end);
    return next != spans_.end() && !Meet(*next, span).empty();
  }

 private:
  std::vector<Span> spans_;
};

}  // namespace kernlift
