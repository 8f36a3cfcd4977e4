#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Indented text that knows the Java behind each line.
class Listing {
 public:
  /// `text` may have several lines.
  void Add(std::string_view text, ir::LocationId location = kNo<ir::LocationId>);
  void Add(const Listing& other);
  /// Adds `heading {` and indents what follows.
  void Open(std::string_view heading, ir::LocationId location = kNo<ir::LocationId>);
  /// Adds `} heading {`.
  void Reopen(std::string_view heading, ir::LocationId location = kNo<ir::LocationId>);
  void Close(std::string_view tail = "");

  const std::string& text() const { return text_; }
  const std::vector<ir::LocationId>& locations() const { return locations_; }

 private:
  std::string text_;
  std::vector<ir::LocationId> locations_;
  size_t depth_ = 0;
};

}  // namespace kernlift::emit
