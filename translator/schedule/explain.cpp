#include "translator/schedule/explain.h"

#include <algorithm>
#include <sstream>
#include <string_view>
#include <utility>

#include "translator/schedule/advice.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

template <typename Size>
std::string SizesText(const std::array<Size, 3>& sizes, int dimensions) {
  std::string text = Format("{}", sizes[0]);
  for (int d = 1; d < dimensions; ++d) text += Format(" x {}", sizes.at(d));
  return text;
}

std::string Section(std::string_view title, const std::vector<std::string>& lines) {
  return Format("{}:\n  {}\n\n", title, lines.empty() ? "none" : Join(lines, "\n  "));
}

std::string SpanText(const Span& span, int64_t length) {
  if (span.empty()) return "nothing";
  if (span.end - span.begin == length) return "all";
  return Format("elements {} to {}", span.begin, span.end - 1);
}

std::vector<std::string> Copies(const ir::Module& module, const LaunchFacts& facts, const LaunchPlan& plan,
                                const BufferRemark& remark) {
  std::vector<std::string> lines;
  for (const ir::MemoryId id : IdRange<ir::MemoryId>(plan.buffers.size())) {
    const BufferUse& use = plan.buffers[Index(id)];
    const int64_t length = facts.buffer_lengths.at(Index(id));
    const Span in = Hull(use.read, use.Preserved());
    const bool is_merged = !use.written.empty() && use.fill == BufferUse::Fill::kUnsure;
    lines.push_back(Format("{} ({}[{}]): {} to the device, {} back{}", module.memories[id].name,
                           NameOf(module.memories[id].element), length, SpanText(in, length),
                           SpanText(use.written, length),
                           is_merged ? ", of which only changes are stored" : ""));
    if (remark) lines.back() += remark(Index(id), plan.buffers);
  }
  return lines;
}

std::vector<std::string> RemainingChecks(const LaunchAnalysis& launch) {
  const analysis::Survey& survey = launch.survey;
  std::vector<std::string> lines;
  for (size_t i = 0; i < survey.checks.size(); ++i) {
    if (launch.proven.at(i)) continue;
    const ir::Instruction& check = *survey.checks[i];
    const ExceptionRecipe& site = survey.module.sites[check.As<ir::SiteId>()];
    std::string exception = (site.AwaitsClass() ? "a restart to initialise " : "") + site.class_name;
    std::replace(exception.begin(), exception.end(), '/', '.');
    if (site.AwaitsThread()) exception = "a limit on the steps that may wait for " + site.class_name;
    std::vector<std::string> places;
    for (const Frame& frame : ir::PathOf(survey.module, check.location)) places.push_back(ToString(frame));
    lines.push_back(places.empty() ? exception : Format("{} at {}", exception, Join(places, ", from ")));
  }
  return lines;
}

std::string TimeText(double microseconds) {
  if (microseconds < 1000) return Format("{:.1f} us", microseconds);
  return Format("{:.2f} ms", microseconds / 1000);
}

// From the cheapest on, with only the best few of the many tiles beside the chosen one.
std::string Estimates(const Choice& choice) {
  constexpr size_t kShownTiles = 2;
  if (choice.candidates.size() < 2) return "";
  std::vector<const Candidate*> ranked;
  ranked.reserve(choice.candidates.size());
  for (const Candidate& candidate : choice.candidates) ranked.push_back(&candidate);
  std::ranges::sort(ranked, {},
                    [](const Candidate* each) { return std::pair(each->estimate.microseconds, each); });
  std::vector<std::string> lines;
  size_t tiles = 0;
  for (const Candidate* candidate : ranked) {
    const auto& [microseconds, limit] = candidate->estimate;
    const bool is_chosen = candidate == &choice.chosen();
    if (candidate->load && !is_chosen && ++tiles > kShownTiles) continue;
    lines.push_back(Format("{}: {}, limited by {}{}", candidate->Name(), TimeText(microseconds), limit,
                           is_chosen ? " (chosen)" : ""));
  }
  if (tiles > kShownTiles) lines.push_back(Format("other tiles: {}", tiles - kShownTiles));
  return Section("Estimates for one pass", lines);
}

std::vector<std::string> LinesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Names the Java line wherever it changes.
std::string Annotate(const Source& source) {
  constexpr size_t kCommentColumn = 88;
  std::string text;
  Frame last;
  std::string_view rest = source.text;
  for (size_t number = 0; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const Frame frame = number < source.lines.size() ? source.lines[number] : Frame{};
    if (frame.class_name.empty() || frame == last) {
      text += Format("{}\n", line);
      continue;
    }
    std::string place = ToString(frame);
    std::replace_if(
        place.begin(), place.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    text += Format("{:<{}}  // {}\n", line, kCommentColumn, place);
    last = frame;
  }
  return text;
}

std::string Overview(const LaunchFacts& facts, const Choice& choice) {
  const LaunchPlan& plan = choice.plan;
  std::vector<std::string> notes;
  notes.reserve(choice.notes.size());
  for (const Note& note : choice.notes) {
    notes.push_back(
        Format("{}: {}: {}", note.name, note.is_applied ? "applied" : "not applied", note.reason));
  }
  return Format("{} work items run as {} on the device, in groups of {}\n\n",
                SizesText(facts.global, facts.dimensions), SizesText(plan.global, plan.dimensions),
                SizesText(plan.local, plan.dimensions)) +
         Section("Optimisations", notes) + Estimates(choice) + Section("Schedule", LinesOf(plan.schedule));
}

// In the order in which they run.
std::string Producers(const Choice& choice, const std::function<Source(const LaunchPlan&)>& generate) {
  std::string text;
  for (const Choice& producer : choice.producers) {
    text += Format("{}\nKernel that runs before it: {}OpenCL C:\n{}", Producers(producer, generate),
                   Overview(producer.chosen().launch->facts, producer), Annotate(generate(producer.plan)));
  }
  return text;
}

}  // namespace

std::string Explain(const Choice& choice, const std::function<Source(const LaunchPlan&)>& generate,
                    const BufferRemark& remark) {
  const LaunchAnalysis& launch = *choice.launch;
  const std::vector<std::string> advice = Advise(choice);
  return "Launch: " + Overview(launch.facts, choice) +
         (advice.empty() ? "" : Section("What holds it back", advice)) +
         Section("Copies", Copies(launch.survey.module, launch.facts, choice.plan, remark)) +
         Section("Remaining checks", RemainingChecks(*choice.chosen().launch)) + "OpenCL C:\n" +
         Annotate(generate(choice.plan)) + Producers(choice, generate);
}

}  // namespace kernlift::schedule
