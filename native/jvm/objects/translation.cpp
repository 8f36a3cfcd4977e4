#include "native/jvm/objects/translation.h"

#include <algorithm>
#include <exception>

#include "native/runtime/base/large_stack.h"

namespace kernlift::jvm {
namespace {

constexpr size_t kMaxQuestions = 100'000;

/// Passes each question to the real host on the thread's own stack, and notes the answers about objects.
class Interviewer final : public Host {
 public:
  Interviewer(Host& host, runtime::LargeStack& stack, std::optional<Interview>& interview)
      : host_(host), stack_(stack), interview_(interview) {}

  std::optional<std::vector<uint8_t>> ClassBytes(const std::string& name) override {
    return Ask([&](Host& host) { return host.ClassBytes(name); });
  }
  void NoteUses(const std::string& user, const std::vector<std::string>& names) override {
    host_.NoteUses(user, names);
    if (interview_) {
      interview_->emplace_back([=](Host& host) {
        host.NoteUses(user, names);
        return true;
      });
    }
  }
  ClassState StateOf(const std::string& name) override {
    return AskAndNote([=](Host& host) { return host.StateOf(name); });
  }
  ObjectId Kernel() override { return host_.Kernel(); }
  std::string ClassOf(ObjectId object) override {
    return AskAndNote([=](Host& host) { return host.ClassOf(object); });
  }
  std::optional<ObjectId> ReadReference(ObjectId holder, const FieldName& field) override {
    return AskAndNote([=](Host& host) { return host.ReadReference(holder, field); });
  }
  std::optional<uint64_t> ReadConstant(ObjectId holder, const FieldName& field) override {
    return AskAndNote([=](Host& host) { return host.ReadConstant(holder, field); });
  }
  int32_t LengthOf(ObjectId array) override {
    return AskAndNote([=](Host& host) { return host.LengthOf(array); });
  }
  ObjectId ElementOf(ObjectId array, int32_t index) override {
    return AskAndNote([=](Host& host) { return host.ElementOf(array, index); });
  }
  std::optional<std::string> TextOf(ObjectId string, int32_t limit) override {
    return AskAndNote([=](Host& host) { return host.TextOf(string, limit); });
  }
  Extent ExtentOf(ObjectId view) override {
    return AskAndNote([=](Host& host) { return host.ExtentOf(view); });
  }

  /// Raises what the host threw, even if the translator caught it.
  void RethrowHostError() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  template <typename Question>
  std::invoke_result_t<Question, Host&> Ask(const Question& question) {
    RethrowHostError();
    std::invoke_result_t<Question, Host&> answer{};
    try {
      stack_.OnOwnStack([&] { answer = question(host_); });
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
    return answer;
  }

  template <typename Question>
  std::invoke_result_t<Question, Host&> AskAndNote(const Question& question) {
    auto answer = Ask(question);
    if (interview_ && interview_->size() == kMaxQuestions) interview_.reset();
    if (interview_)
      interview_->emplace_back([question, answer](Host& host) { return question(host) == answer; });
    return answer;
  }

  Host& host_;
  runtime::LargeStack& stack_;
  std::optional<Interview>& interview_;
  std::exception_ptr error_;
};

}  // namespace

bool AnswersAlike(Host& host, const Interview& interview) {
  return std::ranges::all_of(interview, [&](const auto& is_alike) { return is_alike(host); });
}

Translation TranslateDeeply(Host& host) {
  Translation translation{.interview = Interview()};
  runtime::LargeStack::Run([&](runtime::LargeStack& stack) {
    Interviewer interviewer(host, stack, translation.interview);
    translation.program = Translate(interviewer);
    interviewer.RethrowHostError();
  });
  return translation;
}

}  // namespace kernlift::jvm
