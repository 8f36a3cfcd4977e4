#include "translator/lower/state/blame.h"

#include <algorithm>
#include <array>

#include "translator/lower/state/host_only.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

constexpr std::string_view kMoveTheCall =
    "Make this call before or after the launch, or write it out with arrays and loops.";

/// Whether the refusal is of something that the code does, which the user cannot change in a library.
bool IsOfConstruct(Code code) {
  constexpr std::array kConstructs{
      codes::kHostOnlyCall,        codes::kRecursion,      codes::kLock,
      codes::kStaticStore,         codes::kReferenceStore, codes::kUnboundedAllocation,
      codes::kUnsupportedConstruct};
  return std::ranges::count(kConstructs, code) > 0;
}

std::string RemedyFor(const Diagnostic& refusal, const Frame& called, Author author) {
  if (author == Author::kThirdParty)
    return Format("{} If the library is yours to change: {}", kMoveTheCall, refusal.remedy);
  // What has no line in the library is refused for the user's own arguments, or for what it is.
  const bool fits = refusal.code == codes::kHostOnlyCall || refusal.path.front().file.empty();
  return std::string(ReplacementFor(called.class_name).value_or(fits ? refusal.remedy : kMoveTheCall));
}

/// Where in the library the cause lies, if that adds anything to the method that was entered.
std::string DescribeDetour(const Frame& innermost, const Frame& entered) {
  if (innermost.class_name.starts_with("dev.kernlift.")) return "";
  const std::string place = innermost.line > 0 ? Format(" at {}:{}", innermost.file, innermost.line) : "";
  if (innermost.class_name == entered.class_name && innermost.method == entered.method)
    return place.empty() ? "" : ", because of its code" + place;
  return Format(", since it reaches {}{}", DescribeMethod(innermost.class_name, innermost.method), place);
}

}  // namespace

std::string DescribeMethod(std::string_view class_name, std::string_view method) {
  std::string_view owner = class_name.substr(class_name.rfind('.') + 1);
  if (method == "<init>") return Format("new {}()", owner);
  // The marks of Scala's objects and extension methods, of the parts of Kotlin's library classes, and of its
  // calls with default arguments.
  if (const size_t part = owner.find("Kt__"); part != std::string_view::npos)
    owner = owner.substr(0, part + 2);
  if (owner.ends_with('$')) owner.remove_suffix(1);
  for (const std::string_view mark : {"$extension", "$default"}) {
    if (method.ends_with(mark)) method.remove_suffix(mark.size());
  }
  return Format("{}.{}()", owner, method);
}

Diagnostic BlameUsersCall(Diagnostic refusal, const Authors& authors, const std::optional<Frame>& written) {
  std::vector<Frame>& path = refusal.path;
  const auto users = std::ranges::find_if(
      path, [&](const Frame& frame) { return authors.Of(frame.class_name) == Author::kUser; });
  if (users == path.begin()) return refusal;
  const Frame& entered = *(users - 1);
  const Frame& called = written ? *written : entered;
  if (refusal.code != codes::kCannotSuppose) {
    refusal.cause =
        Format("{} cannot run on a device{}: {}", DescribeMethod(called.class_name, called.method),
               DescribeDetour(path.front(), entered), refusal.cause);
  }
  if (IsOfConstruct(refusal.code)) {
    refusal.remedy = RemedyFor(refusal, called, authors.Of(entered.class_name));
    refusal.code = codes::kHostOnlyCall;
  }
  if (users != path.end()) path.erase(path.begin(), users);
  return refusal;
}

}  // namespace kernlift::lower
