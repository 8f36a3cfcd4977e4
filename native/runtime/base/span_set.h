#pragma once

#include <algorithm>
#include <vector>

#include "translator/types/span.h"

namespace kernlift::runtime {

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

 private:
  std::vector<Span> spans_;
};

}  // namespace kernlift::runtime
