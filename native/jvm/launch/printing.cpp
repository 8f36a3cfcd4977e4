#include "native/jvm/launch/printing.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <string_view>

#include "native/jvm/base/primitives.h"
#include "native/jvm/base/support.h"
#include "native/jvm/buffers/print_buffer.h"
#include "native/jvm/launch/messages.h"
#include "translator/classfile/names.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::jvm {
namespace {

using Record = std::span<const int32_t>;

/// The form with the values of its pieces, which follow one another in `words`.
PrintForm Filled(PrintForm form, Record words) {
  for (TextPiece& piece : form.spelling.pieces) {
    if (!piece.type) continue;
    const bool is_wide = SizeOf(*piece.type) == sizeof(int64_t);
    const uint64_t low = static_cast<uint32_t>(words[0]);
    piece.bits = *piece.type == Primitive::kFloat
                     ? low
                     : low | static_cast<uint64_t>(is_wide ? words[1] : words[0] >> 31) << 32U;
    words = words.subspan(is_wide ? 2 : 1);
  }
  return form;
}

/// Null for a row that a table lacks.
jobject ObjectOf(const Snapshot& snapshot, PrintForm form) {
  JNIEnv* env = snapshot.env();
  if (form.spelling.is_null) return nullptr;
  const TextPiece& first = form.spelling.pieces.at(0);
  if (form.is_object) {
    const auto row = static_cast<int32_t>(first.bits);
    return row >= 0 && row < snapshot.RowCount(first.node) ? snapshot.Row(first.node, row).Release()
                                                           : nullptr;
  }
  if (form.spelling.pieces.size() == 1 && first.type && first.role == TextPiece::Role::kPrinted)
    return Box(env, first);
  ExceptionRecipe text{.arguments = {std::move(form.spelling)}};
  FillInHostStrings(snapshot, text);
  return Checked(env, env->NewStringUTF(SpellText(env, text.arguments[0].pieces).c_str()));
}

/// The arguments of the site's method after the stream, as local references of the current frame.
std::vector<jvalue> ArgumentsOf(const Snapshot& snapshot, const PrintSite& site,
                                std::span<const PrintForm> forms) {
  std::vector<jvalue> arguments;
  for (const std::string& type : classfile::ParseSignature(site.descriptor).parameters) {
    const std::span<const PrintForm> rest = forms.subspan(1 + arguments.size());
    if (IsPrimitiveLetter(type[0])) {
      arguments.push_back(ToValue(PrimitiveOf(type[0]), rest[0].spelling.pieces.at(0).bits));
    } else if (type[0] == '[' && site.TakesVarargs()) {
      arguments.push_back(
          {.l = NewArray(snapshot.env(), "java/lang/Object", rest,
                         [&](JNIEnv*, const PrintForm& form) { return ObjectOf(snapshot, form); })});
    } else {
      arguments.push_back({.l = ObjectOf(snapshot, rest[0])});
    }
  }
  return arguments;
}

std::vector<PrintForm> FormsOf(const PrintSite& site, Record record) {
  std::vector<PrintForm> forms;
  for (const PrintArgument& argument : site.arguments) {
    const Record words = record.subspan(argument.offset);
    forms.push_back(argument.has_selector
                        ? Filled(argument.forms.at(static_cast<size_t>(words[0])), words.subspan(1))
                        : Filled(argument.forms.at(0), words));
  }
  return forms;
}

void Replay(const Snapshot& snapshot, const PrintSite& site, Record record) {
  JNIEnv* env = snapshot.env();
  const LocalFrame frame(env);
  const std::vector<PrintForm> forms = FormsOf(site, record);
  jobject stream = ObjectOf(snapshot, forms[0]);
  KL_INVARIANT(stream != nullptr);
  const std::vector<jvalue> arguments = ArgumentsOf(snapshot, site, forms);
  jmethodID method = MethodOf(env, stream, site.method.c_str(), site.descriptor.c_str());
  site.TakesVarargs() ? static_cast<void>(env->CallObjectMethodA(stream, method, arguments.data()))
                      : env->CallVoidMethodA(stream, method, arguments.data());
  CheckJava(env);
}

Local<jthrowable> TakeException(JNIEnv* env) {
  Local<jthrowable> thrown(env, env->ExceptionOccurred());
  env->ExceptionClear();
  return thrown;
}

/// Whether a format has a `%h`, which needs the object itself where the log has its text.
bool Hashes(std::string_view format) {
  for (size_t start = format.find('%'); start != std::string_view::npos;
       start = format.find('%', start + 1)) {
    start = format.find_first_not_of("-#+ ,(.<$0123456789", start + 1);
    if (start == std::string_view::npos) return false;
    if (format[start] == 'h' || format[start] == 'H') return true;
  }
  return false;
}

/// Formats a record of `printf` without printing it, and says what is wrong if that fails.
std::optional<std::string> Rehearse(const Snapshot& snapshot, const PrintSite& site, Record record) {
  JNIEnv* env = snapshot.env();
  const LocalFrame frame(env);
  static const KnownClass kString(env, kStringClass);
  static jmethodID format =
      kString.StaticMethod(env, "format", "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;");
  const std::vector<jvalue> all = ArgumentsOf(snapshot, site, FormsOf(site, record));
  const std::span<const jvalue> arguments = std::span(all).last(2);
  if (Hashes(ToUtf8(env, static_cast<jstring>(arguments[0].l)))) return "needs the object itself for %h";
  env->CallStaticObjectMethodA(*kString, format, arguments.data());
  const Local<jthrowable> thrown = TakeException(env);
  if (!thrown) return std::nullopt;
  jobject text = Checked(
      env, env->CallObjectMethod(*thrown, MethodOf(env, *thrown, "toString", "()Ljava/lang/String;")));
  return "does not fit its arguments, and throws " + ToUtf8(env, static_cast<jstring>(text));
}

/// Without barriers, work items might as well have run one after another, and their output is easier to read
/// so.
std::vector<Record> SplitRecords(const PrintLog& log, Record words) {
  std::vector<Record> records;
  const auto used = static_cast<size_t>(words[PrintLog::kUsed]);
  for (size_t start = 0; start < used; start += records.back().size()) {
    const Record rest = words.subspan(PrintLog::kRecords + start);
    records.push_back(rest.first(log.sites.at(static_cast<size_t>(rest[PrintLog::kSite])).words));
  }
  if (!log.keeps_order) {
    std::ranges::sort(records, {}, [](Record record) {
      return std::tuple(record[PrintLog::kPass], static_cast<uint32_t>(record[PrintLog::kItem]),
                        record.data());
    });
  }
  return records;
}

Diagnostic TooMuchOutput(const PrintLog& log) {
  return {.code = codes::kTooMuchOutput,
          .stage = Stage::kLaunch,
          .cause = Format("the launch prints more than the {} MB of values that a device records for it",
                          PrintLog::kMaxCapacity * sizeof(int32_t) >> 20U),
          .remedy = "Print from fewer work items, as in if (i < 100). Until then such a launch runs in Java.",
          .path = log.sites.front().path};
}

size_t PlaceOfLog(const Reading& reading) {
  const Binding& binding = reading.snapshot().layout().binding;
  const auto buffer = std::ranges::find(binding.buffers, BufferSource::Kind::kPrintLog,
                                        [](const BufferArgument& each) { return each.source.kind; });
  return static_cast<size_t>(buffer - binding.buffers.begin());
}

PrintBuffer& LogOf(Reading& reading) {
  return dynamic_cast<PrintBuffer&>(*reading.request().buffers.at(PlaceOfLog(reading)));
}

bool HasRun(const runtime::Outcome& outcome) {
  return outcome.status == runtime::Status::kDone || outcome.status == runtime::Status::kThrew;
}

/// Says why the launch must start again in Java, if its log has a call that would throw. Only there can a
/// work item get that exception.
std::optional<Diagnostic> FindBadFormat(Reading& reading) {
  const PrintLog& log = reading.snapshot().layout().binding.printing;
  const std::vector<int32_t>& words = LogOf(reading).words();
  if (words.empty()) return std::nullopt;
  for (const Record record : SplitRecords(log, words)) {
    const PrintSite& site = log.sites[static_cast<size_t>(record[PrintLog::kSite])];
    if (const auto flaw = site.TakesVarargs() ? Rehearse(reading.snapshot(), site, record) : std::nullopt) {
      return Diagnostic{.code = codes::kBadFormat,
                        .stage = Stage::kLaunch,
                        .cause = "a format " + *flaw,
                        .remedy =
                            "Change the format. Until then such a launch runs in Java, where the work item "
                            "gets Java's text or exception.",
                        .path = site.path};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> LaunchWithLog(Reading& reading, runtime::Outcome& outcome,
                                        const std::function<void()>& launch) {
  const PrintLog& log = reading.snapshot().layout().binding.printing;
  LaunchRequest& request = reading.request();
  std::optional<Diagnostic> obstacle;
  int32_t needed = 0;
  const auto accepts_log = [&] {
    const std::vector<int32_t>& words = LogOf(reading).words();
    const bool is_whole = words.empty() || PrintLog::kRecords + words[PrintLog::kUsed] <= std::ssize(words);
    needed = is_whole ? 0 : words[PrintLog::kUsed];
    obstacle = is_whole ? FindBadFormat(reading) : std::nullopt;
    return is_whole && !obstacle;
  };
  if (!log.sites.empty()) request.accepts_log = accepts_log;
  for (launch(); needed > 0 && HasRun(outcome); launch()) {
    if (needed > PrintLog::kMaxCapacity) return TooMuchOutput(log);
    const size_t place = PlaceOfLog(reading);
    const uint32_t capacity = std::bit_ceil(static_cast<uint32_t>(std::exchange(needed, 0)));
    request.buffers[place] = std::make_unique<PrintBuffer>(capacity);
    request.facts.buffer_lengths[place] = request.buffers[place]->length();
    outcome.status = runtime::Status::kDone;
    outcome.fault.reset();
  }
  return obstacle;
}

Printer::~Printer() {
  if (error_ != nullptr) env_->DeleteGlobalRef(error_);
}

void Printer::Print(Reading& reading, runtime::Outcome& outcome) {
  const Binding& binding = reading.snapshot().layout().binding;
  if (binding.printing.sites.empty()) return;
  const std::vector<int32_t> words = LogOf(reading).Take();
  if (words.empty() || !HasRun(outcome)) return;
  for (const Record record : SplitRecords(binding.printing, words)) {
    const PrintSite& site = binding.printing.sites[static_cast<size_t>(record[PrintLog::kSite])];
    try {
      Replay(reading.snapshot(), site, record);
    } catch (const PendingJavaException&) {
      const Local<jthrowable> thrown = TakeException(env_);
      if (outcome.status == runtime::Status::kThrew) continue;
      outcome.status = runtime::Status::kThrew;
      error_ = env_->NewGlobalRef(*thrown);
      path_ = site.path;
      const auto [width, height, depth] = reading.request().facts.global;
      const int64_t item = static_cast<uint32_t>(record[PrintLog::kItem]);
      item_ = {static_cast<int32_t>(item % width), static_cast<int32_t>(item / width % height),
               static_cast<int32_t>(item / width / height)};
    }
  }
}

void Printer::PassOnError(jobject outcome) const {
  if (error_ == nullptr) return;
  jmethodID set =
      MethodOf(env_, outcome, "setException", "(Ljava/lang/Throwable;[Ljava/lang/StackTraceElement;III)V");
  env_->CallVoidMethod(outcome, set, error_, NewStackTrace(env_, AsStackTrace(path_)), item_[0], item_[1],
                       item_[2]);
  CheckJava(env_);
}

}  // namespace kernlift::jvm
