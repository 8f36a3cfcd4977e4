#include "translator/classfile/source_map.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>

namespace kernlift::classfile {
namespace {

/// A class has no more lines than this, and each look-up searches the entries.
constexpr size_t kMaxMapEntries = UINT16_MAX;
constexpr size_t kMaxFileNameBytes = 1024;

std::string_view TakeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// Takes `mark` and a number that is not negative off the front of `line`, if they are there.
std::optional<int> TakeNumber(std::string_view& line, std::string_view mark = "") {
  if (!line.starts_with(mark)) return std::nullopt;
  const char* const begin = std::to_address(line.begin());
  int number = 0;
  const auto [end, error] = std::from_chars(begin + mark.size(), begin + line.size(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  line.remove_prefix(static_cast<size_t>(end - begin));
  return number;
}

}  // namespace

SourceMap::SourceMap(std::string_view text) {
  if (TakeLine(text) != "SMAP") return;
  TakeLine(text);  // The file that was compiled.
  const std::string_view main_stratum = TakeLine(text);
  Stratum* stratum = nullptr;
  std::string_view section;
  for (size_t entries = 0; !text.empty() && entries < kMaxMapEntries; ++entries) {
    if (text.starts_with('*')) {
      section = TakeLine(text);
      if (!section.starts_with("*S ")) continue;
      stratum = section.substr(3) == main_stratum ? &origins_ : nullptr;
      if (section.substr(3) == "KotlinDebug") stratum = &calls_;
    } else if (stratum != nullptr && section == "*F") {
      stratum->ReadFile(text);
    } else if (stratum != nullptr && section == "*L") {
      stratum->ReadLines(text);
    } else {
      TakeLine(text);
    }
  }
}

// `ID NAME`, or `+ ID NAME` with the path on the next line.
void SourceMap::Stratum::ReadFile(std::string_view& text) {
  std::string_view line = TakeLine(text);
  const bool has_path = line.starts_with("+ ");
  const std::string_view path = has_path ? TakeLine(text) : "";
  const std::optional<int> id = TakeNumber(line, has_path ? "+ " : "");
  if (id && line.starts_with(' ') && line.size() + path.size() <= kMaxFileNameBytes)
    files.push_back({*id, std::string(line.substr(1)), std::string(path)});
}

// `FIRST[#FILE][,COUNT]:OUTPUT[,STEP]`, where the file is otherwise that of the entry before.
void SourceMap::Stratum::ReadLines(std::string_view& text) {
  std::string_view line = TakeLine(text);
  const std::optional<int> first = TakeNumber(line);
  const int file = TakeNumber(line, "#").value_or(lines.empty() ? 0 : lines.back().file);
  const int count = TakeNumber(line, ",").value_or(1);
  const std::optional<int> output = TakeNumber(line, ":");
  const int step = TakeNumber(line, ",").value_or(1);
  if (first && output && step > 0 && *first <= UINT16_MAX)
    lines.push_back({*first, file, count, *output, step});
}

std::optional<SourceMap::Place> SourceMap::Stratum::Find(int line) const {
  const auto entry = std::ranges::find_if(lines, [&](const Lines& each) {
    return line >= each.output && (line - each.output) / each.step < each.count;
  });
  if (entry == lines.end()) return std::nullopt;
  const auto file = std::ranges::find(files, entry->file, &File::id);
  if (file == files.end()) return std::nullopt;
  return Place{file->name, file->path, entry->first + (line - entry->output) / entry->step};
}

}  // namespace kernlift::classfile
