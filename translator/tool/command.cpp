#include "translator/tool/command.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "translator/api/declared_host.h"
#include "translator/api/program.h"
#include "translator/classfile/names.h"
#include "translator/emit/emit.h"
#include "translator/ir/bits.h"
#include "translator/ir/parser.h"
#include "translator/ir/printer.h"
#include "translator/ir/validator.h"
#include "translator/lift/lift.h"
#include "translator/lower/lower.h"
#include "translator/passes/pipeline.h"
#include "translator/support/format.h"
#include "translator/support/refusal.h"

namespace kernlift::tool {
namespace {

constexpr std::string_view kUsage = R"(usage: kernlift-translate [OPTION...] FILE.kir
       kernlift-translate [OPTION...] --class-path=FOLDER:... CLASS
  --passes=NAME,...  run these passes in order: {}
  --lift=METHOD      print a class's methods of that name as they are lifted, before any is lowered
  --trace            print the module after each pass
  --opencl           print OpenCL C in place of IR, for a class or for a file in the scheduled form
  --fast-math        allow fused and relaxed arithmetic
The folders must hold the classes of Kernlift and of java.base too.
)";

constexpr char kPathSeparator = std::filesystem::path::preferred_separator == '/' ? ':' : ';';

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Request {
  std::string input;
  std::vector<std::string> class_path;
  std::string lifted;
  std::vector<passes::Step> steps;
  Options options;
  bool traces = false;
  bool wants_opencl = false;
};

std::string Usage() {
  std::vector<std::string> names;
  for (const passes::Step& step : passes::AllSteps()) names.emplace_back(step.name);
  return Format(kUsage, Join(names, ", "));
}

std::vector<std::string> Split(const std::string& list, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(list);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

passes::Step FindStep(const std::string& name) {
  const std::span<const passes::Step> steps = passes::AllSteps();
  const auto found = std::ranges::find(steps, name, &passes::Step::name);
  if (found == steps.end()) throw UsageError(Format("there is no pass '{}'", name));
  return *found;
}

Request ParseArguments(const std::vector<std::string>& arguments) {
  Request request;
  for (const std::string& argument : arguments) {
    const std::string value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--passes=")) {
      for (const std::string& name : Split(value, ',')) request.steps.push_back(FindStep(name));
    } else if (argument.starts_with("--class-path=")) {
      request.class_path = Split(value, kPathSeparator);
    } else if (argument.starts_with("--lift=")) {
      request.lifted = value;
    } else if (argument == "--trace") {
      request.traces = true;
    } else if (argument == "--opencl") {
      request.wants_opencl = true;
    } else if (argument == "--fast-math") {
      request.options.fast_math = true;
    } else if (argument.starts_with('-') || !request.input.empty()) {
      throw UsageError(Format("'{}' is not expected", argument));
    } else {
      request.input = argument;
    }
  }
  if (request.input.empty()) throw UsageError("no input is named");
  return request;
}

std::optional<std::string> ReadFile(const std::filesystem::path& path) {
  std::error_code ignored;
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path, ignored)) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

template <typename T>
T Unwrap(Result<T> result) {
  if (result) return std::move(*result);
  std::vector<std::string> texts;
  for (const Diagnostic& error : result.errors()) texts.push_back(ToString(error));
  throw InputError(Join(texts, ""));
}

void RefuseInvalid(const ir::Module& module, std::string_view what) {
  const std::vector<std::string> problems = ir::Validate(module);
  if (!problems.empty()) throw InputError(Format("{} is invalid:\n{}\n", what, Join(problems, "\n")));
}

void RunPasses(const Request& request, ir::Module& module, std::ostream& out) {
  RefuseInvalid(module, request.input);
  if (!request.steps.empty() && module.form == ir::Form::kObjects)
    throw InputError("no pass takes the objects form\n");
  Unwrap(passes::RunSteps(request.steps, module, [&](const passes::Step& step, const ir::Module& result) {
    if (request.traces) out << "; after " << step.name << "\n" << ir::Print(result) << "\n";
    RefuseInvalid(result, Format("the result of {}", step.name));
  }));
}

std::string TranslateText(const Request& request, std::ostream& trace) {
  const std::optional<std::string> text = ReadFile(request.input);
  if (!text) throw InputError(Format("cannot read {}\n", request.input));
  ir::Module module = Unwrap(ir::Parse(*text));
  RunPasses(request, module, trace);
  if (!request.wants_opencl) return ir::Print(module);
  if (module.form != ir::Form::kScheduled)
    throw InputError("only the scheduled form can be printed as OpenCL C\n");
  return Unwrap(emit::Emit(std::move(module), {}, request.options)).text;
}

/// A launch to plan when there is no real one: 256 items in one dimension, every int and long 256, every
/// other scalar 1, and every array 65536 elements long.
LaunchFacts SupposeLaunch(const Binding& binding) {
  constexpr int32_t kSize = 256;
  constexpr int32_t kLength = kSize * kSize;
  LaunchFacts facts{.global = {kSize, 1, 1}, .local = {kSize, 1, 1}};
  facts.buffer_lengths.assign(binding.buffers.size(), kLength);
  for (const ScalarArgument& scalar : binding.scalars) {
    constexpr std::array<int64_t, 8> kBits{1, 1, 1, 1, kSize, kSize, ir::BitsOf(1.0F), ir::BitsOf(1.0)};
    facts.scalars.push_back(scalar.source.kind == ScalarSource::Kind::kLength ? kLength
                                                                              : kBits.at(Index(scalar.type)));
  }
  return facts;
}

std::string LiftMethods(const std::string& class_name, const std::string& method_name,
                        classfile::ClassLibrary::Source source) {
  classfile::ClassLibrary classes(std::move(source));
  ir::Module module{.form = ir::Form::kObjects};
  lift::Tables tables(module);
  const classfile::ClassFile& file = classes.Get(class_name);
  for (const classfile::Method& method : file.methods) {
    if (method.name == method_name && method.body)
      module.functions.Add(lift::Lift({&file, &method}, classes, tables));
  }
  if (module.functions.empty())
    throw InputError(Format("the class has no code for a method '{}'\n", method_name));
  RefuseInvalid(module, method_name);
  return ir::Print(module);
}

std::string TranslateClass(const Request& request, std::ostream& trace) {
  std::string name = request.input;
  std::ranges::replace(name, '.', '/');
  const auto read_class = [&](const std::string& wanted) -> std::optional<std::vector<uint8_t>> {
    for (const std::filesystem::path folder : request.class_path) {
      const std::optional<std::string> bytes = ReadFile(folder / (classfile::ToUtf8(wanted) + ".class"));
      if (bytes) return std::vector<uint8_t>(bytes->begin(), bytes->end());
    }
    return std::nullopt;
  };
  if (!request.lifted.empty()) return LiftMethods(name, request.lifted, read_class);
  DeclaredHost host(name, read_class);
  lower::Lowered lowered = Unwrap(lower::Lower(host));
  RunPasses(request, lowered.module, trace);
  if (!request.wants_opencl) return ir::Print(lowered.module);
  const Program program(std::move(lowered.binding), std::move(lowered.module));
  const LaunchPlan plan = Unwrap(program.Plan(SupposeLaunch(program.binding()), {}, request.options));
  return Unwrap(program.Generate(plan, {}, request.options)).text;
}

}  // namespace

int RunCommand(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& errors) {
  if (std::ranges::count(arguments, "--help") > 0) {
    out << Usage();
    return 0;
  }
  try {
    const Request request = ParseArguments(arguments);
    out << (request.class_path.empty() ? TranslateText(request, out) : TranslateClass(request, out));
    return 0;
  } catch (const UsageError& error) {
    errors << error.what() << "\n" << Usage();
    return 2;
  } catch (const InputError& error) {
    errors << error.what();
  } catch (const Refusal& refusal) {
    errors << ToString(refusal.diagnostic());
  } catch (const std::logic_error& error) {
    errors << "internal error: " << error.what() << "\n";
  }
  return 1;
}

}  // namespace kernlift::tool
