#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernlift::classfile {

/// A class's `SourceDebugExtension`, in the format of JSR 45. Kotlin numbers the lines of the code that it
/// inlines past the end of the file, and says here where each was written.
class SourceMap {
 public:
  struct Place {
    std::string file;
    std::string path;  ///< Kotlin gives the class's name here. It may be empty.
    int line = 0;
  };

  SourceMap() = default;
  /// It is only a hint, so whatever makes no sense is left out.
  explicit SourceMap(std::string_view text);

  /// Where a line of the class file was written.
  std::optional<Place> OriginOf(int line) const { return origins_.Find(line); }
  /// The call in the class's own source that was replaced by the code with this line.
  std::optional<Place> InlinedAt(int line) const { return calls_.Find(line); }

 private:
  struct Stratum {
    struct File {
      int id = 0;
      std::string name;
      std::string path;
    };
    /// `count` lines of a file from `first` on, each of which has `step` lines of the class from `output` on.
    struct Lines {
      int first = 0;
      int file = 0;
      int count = 1;
      int output = 0;
      int step = 1;
    };

    /// Each takes one entry of its section off the front of `text`.
    void ReadFile(std::string_view& text);
    void ReadLines(std::string_view& text);
    std::optional<Place> Find(int line) const;

    std::vector<File> files;
    std::vector<Lines> lines;
  };

  Stratum origins_;
  Stratum calls_;
};

}  // namespace kernlift::classfile
