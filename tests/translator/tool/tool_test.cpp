#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <iterator>
#include <sstream>

#include "tests/translator/testing/golden.h"
#include "translator/tool/command.h"

namespace kernlift::tool {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

const fs::path kFolder = KERNLIFT_TESTS_DIR "/translator";

std::string PathOf(const char* file) { return (kFolder / file).string(); }

struct Output {
  int status = 0;
  std::string out;
  std::string errors;
};

Output Translate(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream errors;
  const int status = RunCommand(arguments, out, errors);
  return {status, out.str(), errors.str()};
}

/// Runs the options on the first line of each input under `folder`.
void CompareWithGoldenFiles(const fs::path& folder, const std::string& extension) {
  constexpr std::string_view kHeading = "; run: ";
  int compared = 0;
  for (const fs::path& input : fs::recursive_directory_iterator(folder)) {
    if (input.extension() != ".kir" || input.stem().extension() == ".expected") continue;
    const std::string text = testing::ReadText(input);
    ASSERT_TRUE(text.starts_with(kHeading)) << input;
    std::istringstream options(text.substr(kHeading.size(), text.find('\n') - kHeading.size()));
    std::vector<std::string> arguments{std::istream_iterator<std::string>(options), {}};
    arguments.push_back(input.string());
    const Output output = Translate(arguments);
    EXPECT_EQ(output.errors, "") << input;
    testing::ExpectGolden(output.out, fs::path(input).replace_extension(".expected" + extension));
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

TEST(Golden, Passes) { CompareWithGoldenFiles(kFolder / "passes", ".kir"); }

TEST(Golden, OpenCl) { CompareWithGoldenFiles(kFolder / "emit", ".cl"); }

TEST(Tool, TracesEachPass) {
  const Output output =
      Translate({"--trace", "--passes=inline,simplify", PathOf("passes/inline/locations.kir")});
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.out, ::testing::AllOf(HasSubstr("; after inline\n"), HasSubstr("; after simplify\n")));
}

TEST(Tool, SaysWhatIsWrongWithItsInput) {
  struct Case {
    std::vector<std::string> arguments;
    int status;
    std::string message;
  };
  const std::vector<Case> cases{
      {{}, 2, "no input is named"},
      {{"--what", "a.kir"}, 2, "'--what' is not expected"},
      {{"--passes=polish", "a.kir"}, 2, "there is no pass 'polish'"},
      {{PathOf("missing.kir")}, 1, "cannot read"},
      {{PathOf("")}, 1, "cannot read"},
      {{PathOf("tool/CMakeLists.txt")}, 1, "line 1: unknown declaration"},
      {{"--opencl", PathOf("passes/inline/locations.kir")}, 1, "only the scheduled form"},
  };
  for (const auto& [arguments, status, message] : cases) {
    const Output output = Translate(arguments);
    EXPECT_EQ(output.status, status) << message;
    EXPECT_THAT(output.errors, HasSubstr(message));
    EXPECT_EQ(output.out, "");
  }
}

}  // namespace
}  // namespace kernlift::tool
