#include "native/runtime/base/trace.h"

#include <atomic>

namespace kernlift::runtime {
namespace {

std::atomic<Tracer*> current_tracer{nullptr};

}  // namespace

void SetTracer(Tracer* tracer) { current_tracer = tracer; }

Traced::Traced(Activity activity)
    : tracer_(current_tracer), begun_(tracer_ == nullptr ? nullptr : tracer_->Begin(activity)) {}

Traced::~Traced() {
  if (begun_ != nullptr) tracer_->Forget(begun_);
}

void Traced::End(int64_t amount, std::string_view detail) const {
  if (begun_ != nullptr) tracer_->End(begun_, amount, detail);
}

}  // namespace kernlift::runtime
