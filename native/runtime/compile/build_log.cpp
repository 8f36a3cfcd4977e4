#include "native/runtime/compile/build_log.h"

#include <algorithm>
#include <charconv>

#include "native/driver/text.h"
#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::runtime {
namespace {

/// Takes a number and the colon after it off the front of `text`. Gives 0 where they are not there.
size_t TakeNumber(std::string_view& text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  if (error != std::errc() || !text.starts_with(':')) return 0;
  text.remove_prefix(1);
  return number;
}

size_t SourceLineOf(std::string_view message) {
  constexpr std::string_view kWord = "line ";
  for (size_t at = 0; at < message.size(); ++at) {
    std::string_view rest = message.substr(at);
    if (rest.starts_with(':')) {
      rest.remove_prefix(1);
      const size_t line = TakeNumber(rest);
      if (line > 0 && TakeNumber(rest) > 0) return line;
    } else if (rest.starts_with(kWord)) {
      rest.remove_prefix(kWord.size());
      if (const size_t line = TakeNumber(rest)) return line;
    }
  }
  return 0;
}

}  // namespace

MappedLog MapLog(std::string_view log, const Source& source) {
  MappedLog mapped;
  while (!log.empty()) {
    const std::string_view message = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(log.size(), message.size() + 1));
    const size_t line = SourceLineOf(message);
    const bool has_java =
        line > 0 && line <= source.lines.size() && !source.lines[line - 1].class_name.empty();
    mapped.text += Format("{}\n", message);
    if (has_java) mapped.text += Format("    from {}\n", ToString(source.lines[line - 1]));
    if (mapped.first_error.empty() && driver::Contains(driver::Lower(message), "error")) {
      mapped.first_error = driver::Trim(message);
      if (has_java) mapped.path = {source.lines[line - 1]};
    }
  }
  mapped.text = driver::Trim(mapped.text);
  return mapped;
}

std::string SaveSource(const Source& source) {
  for (const std::string& folder : os::TemporaryFolders()) {
    std::string path =
        os::WritePrivateFile(Format("{}/kernlift-{:.64}-", folder, source.entry), ".cl", source.text);
    if (!path.empty()) return path;
  }
  return "";
}

}  // namespace kernlift::runtime
