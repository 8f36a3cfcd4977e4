#include "native/jvm/launch/printing.h"

#include <algorithm>
#include <span>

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

void Replay(const Snapshot& snapshot, const PrintSite& site, Record record) {
  JNIEnv* env = snapshot.env();
  const LocalFrame frame(env);
  std::vector<PrintForm> forms;
  for (const PrintArgument& argument : site.arguments) {
    const Record words = record.subspan(argument.offset);
    forms.push_back(argument.has_selector
                        ? Filled(argument.forms.at(static_cast<size_t>(words[0])), words.subspan(1))
                        : Filled(argument.forms.at(0), words));
  }
  jobject stream = ObjectOf(snapshot, forms[0]);
  KL_INVARIANT(stream != nullptr);
  const std::vector<jvalue> arguments = ArgumentsOf(snapshot, site, forms);
  jmethodID method = MethodOf(env, stream, site.method.c_str(), site.descriptor.c_str());
  site.TakesVarargs() ? static_cast<void>(env->CallObjectMethodA(stream, method, arguments.data()))
                      : env->CallVoidMethodA(stream, method, arguments.data());
  CheckJava(env);
}

/// Null, which every conversion takes, unless the argument can only be that or one other thing.
PrintForm LikelyForm(const PrintArgument& argument) {
  const auto is_given = [](const PrintForm& form) { return !form.spelling.is_null; };
  if (std::ranges::count_if(argument.forms, is_given) != 1) return {{.is_null = true}};
  return *std::ranges::find_if(argument.forms, is_given);
}

void Rehearse(const Snapshot& snapshot, const PrintSite& site) {
  JNIEnv* env = snapshot.env();
  const LocalFrame frame(env);
  std::vector<PrintForm> forms;
  std::ranges::transform(site.arguments, std::back_inserter(forms), LikelyForm);
  if (!site.TakesVarargs()) return;
  // A format that the work items compute or pick is only known afterwards.
  const size_t pattern = classfile::ParseSignature(site.descriptor).parameters.size() - 1;
  const auto is_computed = [](const TextPiece& piece) { return piece.type.has_value(); };
  if (forms[pattern].spelling.is_null || std::ranges::any_of(forms[pattern].spelling.pieces, is_computed))
    return;
  const std::vector<jvalue> arguments = ArgumentsOf(snapshot, site, forms);
  if (arguments[arguments.size() - 2].l == nullptr) return;
  static const KnownClass kString(env, kStringClass);
  static jmethodID format =
      kString.StaticMethod(env, "format", "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;");
  Checked(env, env->CallStaticObjectMethodA(*kString, format, &arguments[arguments.size() - 2]));
}

Local<jthrowable> TakeException(JNIEnv* env) {
  Local<jthrowable> thrown(env, env->ExceptionOccurred());
  env->ExceptionClear();
  return thrown;
}

/// Without barriers, work items might as well have run one after another, and their output is easier to read
/// so.
std::vector<Record> SplitRecords(const PrintLog& log, Record words) {
  std::vector<Record> records;
  const auto used = static_cast<size_t>(std::clamp(words[PrintLog::kUsed], 0, PrintLog::kCapacity));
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

Diagnostic OutputDropped(const PrintLog& log, const std::vector<Record>& records) {
  return {
      .code = codes::kOutputDropped,
      .stage = Stage::kLaunch,
      .cause = Format("the launch printed more than the {} KB that a device keeps for it, so only {} of its "
                      "calls have come out",
                      PrintLog::kCapacity * sizeof(int32_t) / 1024, records.size()),
      .remedy =
          "Print from fewer work items, as in if (i < 100), or set kernlift.device=java to see everything.",
      .path = log.sites.at(static_cast<size_t>(records.back()[PrintLog::kSite])).path};
}

}  // namespace

std::optional<Diagnostic> FindBadFormat(const Snapshot& snapshot) {
  JNIEnv* env = snapshot.env();
  for (const PrintSite& site : snapshot.layout().binding.printing.sites) {
    try {
      Rehearse(snapshot, site);
    } catch (const PendingJavaException&) {
      const Local<jthrowable> thrown = TakeException(env);
      const Local<jstring> text(
          env, Checked(env, env->CallObjectMethod(
                                *thrown, MethodOf(env, *thrown, "toString", "()Ljava/lang/String;"))));
      return Diagnostic{
          .code = codes::kBadFormat,
          .cause = Format("a format does not fit its arguments, and would throw {}", ToUtf8(env, *text)),
          .remedy =
              "Mend the format. Until then the kernel runs in Java, where the work item gets that exception.",
          .path = site.path};
    }
  }
  return std::nullopt;
}

Printer::~Printer() {
  if (error_ != nullptr) env_->DeleteGlobalRef(error_);
}

void Printer::Print(Reading& reading, runtime::Outcome& outcome) {
  const Binding& binding = reading.snapshot().layout().binding;
  if (binding.printing.sites.empty()) return;
  const auto buffer = std::ranges::find(binding.buffers, BufferSource::Kind::kPrintLog,
                                        [](const BufferArgument& each) { return each.source.kind; });
  const std::vector<int32_t> words =
      dynamic_cast<PrintBuffer&>(
          *reading.request().buffers.at(static_cast<size_t>(buffer - binding.buffers.begin())))
          .Take();
  if (words.empty() ||
      (outcome.status != runtime::Status::kDone && outcome.status != runtime::Status::kThrew))
    return;
  const std::vector<Record> records = SplitRecords(binding.printing, words);
  for (const Record record : records) {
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
  if (words[PrintLog::kDropped] != 0) outcome.diagnostics.push_back(OutputDropped(binding.printing, records));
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
