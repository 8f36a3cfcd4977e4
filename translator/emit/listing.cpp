#include "translator/emit/listing.h"

#include "translator/support/format.h"

namespace kernlift::emit {

void Listing::Add(std::string_view text, ir::LocationId location) {
  for (bool more = true; more;) {
    const size_t end = text.find('\n');
    const std::string_view line = text.substr(0, end);
    text_.append(line.empty() ? 0 : 2 * depth_, ' ').append(line).push_back('\n');
    locations_.push_back(location);
    more = end != std::string_view::npos;
    if (more) text.remove_prefix(end + 1);
  }
}

void Listing::Add(const Listing& other) {
  text_ += other.text_;
  locations_.insert(locations_.end(), other.locations_.begin(), other.locations_.end());
}

void Listing::Open(std::string_view heading, ir::LocationId location) {
  Add(heading.empty() ? "{" : Format("{} {{", heading), location);
  ++depth_;
}

void Listing::Reopen(std::string_view heading, ir::LocationId location) {
  --depth_;
  Open(Format("}} {}", heading), location);
}

void Listing::Close(std::string_view tail) {
  --depth_;
  Add(Format("}}{}", tail));
}

}  // namespace kernlift::emit
