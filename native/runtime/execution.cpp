#include "native/runtime/execution.h"

#include <algorithm>
#include <chrono>

#include "native/driver/signal_guard.h"
#include "native/runtime/failure.h"

namespace kernlift::runtime {
namespace {

/// Passes are queued without a wait between them for about this long, which bounds the delay of a cancel.
constexpr std::chrono::milliseconds kBatchTime{2};
constexpr int32_t kMaxBatch = 128;
constexpr size_t kMaxRememberedSizes = 1024;

class Executor {
 public:
  Executor(const Binding& binding, const Prepared& prepared, const Request& request)
      : binding_(binding),
        plan_(prepared.plan),
        variant_(*prepared.variant),
        context_(*prepared.context),
        request_(request),
        transfers_(request.buffers.size()),
        copies_(request.buffers.size()) {}

  Execution Run() {
    std::optional<driver::SignalGuard> guard;
    if (!HasRunAtThisSize()) guard.emplace();
    try {
      lane_ = context_.AcquireLane(request_.mode);
      CopyIn();
      RunPasses();
    } catch (const cl::Error& error) {
      lane_.reset();
      return {.failure = DescribeError(error, stage_, context_.device()), .lost_arrays = AssessDamage()};
    } catch (...) {
      lane_.reset();
      if (has_started_) NoteResidentResults();
      throw;
    }
    NoteResidentResults();
    if (guard) RememberSize();
    Execution done{.events = lane_->TakeEvents()};
    if (record_.site != 0) {
      done.fault = record_;
    } else if (variant_.can_fault) {
      lane_->clear_fault_record = std::move(fault_.device);
    }
    return done;
  }

 private:
  bool HasRunAtThisSize() {
    const std::lock_guard lock(variant_.mutex);
    return variant_.launched.contains({plan_.global, plan_.local});
  }

  void RememberSize() {
    const std::lock_guard lock(variant_.mutex);
    if (variant_.launched.size() == kMaxRememberedSizes) variant_.launched.clear();
    variant_.launched.insert({plan_.global, plan_.local});
  }

  PooledBuffer Allocate(const HostBuffer& host) {
    return context_.pool().Acquire(host.BytesOf(host.length()), lane_->mode() == LaneMode::kShared);
  }

  /// A fault or a cancel stops items short of their stores.
  Span CertainlyWritten(size_t buffer) const {
    const BufferUse& use = plan_.buffers[buffer];
    return use.written_in_full && !variant_.can_fault && request_.facts.passes == 1 ? use.written : Span{};
  }

  void CopyIn() {
    for (size_t i = 0; i < transfers_.size(); ++i) {
      HostBuffer& host = *request_.buffers[i];
      const std::string& name = binding_.buffers[i].name;
      if (Residency* keeper = request_.KeeperOf(i)) {
        copies_[i] = &keeper->Bind(host, name, context_, lane_->mode());
      }
      transfers_[i] = {&host, copies_[i] != nullptr ? copies_[i]->device : Allocate(host), name};
      if (copies_[i] != nullptr) {
        UploadResident(i);
      } else {
        UploadSpans(i);
      }
    }
    for (const Parameter& parameter : variant_.source.parameters) {
      if (parameter.kind == Parameter::Kind::kScalars) UploadScalars();
      if (parameter.kind == Parameter::Kind::kFault) ClearFaultRecord();
    }
  }

  void UploadResident(size_t buffer) {
    const Span all{0, transfers_[buffer].host->length()};
    const bool is_replaced = plan_.buffers[buffer].read.empty() && Covers(CertainlyWritten(buffer), all);
    if (copies_[buffer]->is_stale && !is_replaced) lane_->Upload(transfers_[buffer], all);
  }

  void UploadSpans(size_t buffer) {
    const Span read = plan_.buffers[buffer].read;
    const Span kept = CertainlyWritten(buffer).empty() ? plan_.buffers[buffer].written : Span{};
    const Span both = Hull(read, kept);
    if (LengthOf(both) <= LengthOf(read) + LengthOf(kept)) {
      lane_->Upload(transfers_[buffer], both);
    } else {
      lane_->Upload(transfers_[buffer], read);
      lane_->Upload(transfers_[buffer], kept);
    }
  }

  void UploadScalars() {
    std::vector<uint64_t> values = request_.facts.scalars;
    MemoryView view(values.data(), sizeof(uint64_t), values.size());
    scalars_ = Allocate(view);
    lane_->Upload({&view, scalars_, "scalars"}, {0, view.length()});
  }

  void ClearFaultRecord() {
    fault_.device = std::move(lane_->clear_fault_record);
    if (fault_.device) return;
    fault_.device = Allocate(record_view_);
    lane_->Upload(fault_, {0, record_view_.length()});
  }

  void RunPasses() {
    const int32_t passes = request_.facts.passes;
    int32_t batch = 1;
    for (int32_t pass = 0; request_.gate(pass) || pass == 0;) {
      const auto start = std::chrono::steady_clock::now();
      const int32_t count = std::min(batch, passes - pass);
      EnqueuePasses(pass, count);
      pass += count;
      if (variant_.can_fault) lane_->Download(fault_, {0, record_view_.length()});
      if (pass == passes) break;
      lane_->Finish();
      if (record_.site != 0) break;
      // Only the host can stop the pass after a fault from running, so those passes go one at a time.
      const bool was_quick = std::chrono::steady_clock::now() - start < kBatchTime && !variant_.can_fault;
      batch = was_quick ? std::min(2 * batch, kMaxBatch) : std::max(batch / 2, 1);
    }
    for (size_t i = 0; i < transfers_.size(); ++i) {
      if (copies_[i] == nullptr) lane_->Download(transfers_[i], plan_.buffers[i].written);
    }
    lane_->Finish();
  }

  void EnqueuePasses(int32_t first, int32_t count) {
    stage_ = Stage::kLaunch;
    const std::vector<Parameter>& parameters = variant_.source.parameters;
    const std::lock_guard lock(variant_.mutex);
    for (int32_t pass = first; pass < first + count; ++pass) {
      for (cl_uint i = 0; i < parameters.size(); ++i) {
        if (pass == first || parameters[i].kind == Parameter::Kind::kPass)
          SetArgument(i, parameters[i], pass);
      }
      lane_->Enqueue(variant_.kernel->handle, plan_);
      has_started_ = true;
    }
  }

  void SetArgument(cl_uint position, Parameter parameter, int32_t pass) {
    cl::Kernel& kernel = variant_.kernel->handle;
    const auto set_buffer = [&](const PooledBuffer& buffer) {
      lane_->Use(buffer);
      kernel.setArg(position, buffer->handle);
    };
    switch (parameter.kind) {
      case Parameter::Kind::kBuffer: set_buffer(transfers_.at(parameter.index).device); break;
      case Parameter::Kind::kScalars: set_buffer(scalars_); break;
      case Parameter::Kind::kFault: set_buffer(fault_.device); break;
      case Parameter::Kind::kWord: kernel.setArg(position, plan_.words.at(parameter.index)); break;
      case Parameter::Kind::kPass: kernel.setArg(position, pass); break;
      case Parameter::Kind::kScalar: {
        const uint64_t bits = request_.facts.scalars.at(parameter.index);
        if (SizeOf(binding_.scalars.at(parameter.index).type) == sizeof bits) {
          kernel.setArg(position, bits);
        } else {
          kernel.setArg(position, static_cast<uint32_t>(bits));
        }
      }
    }
  }

  void NoteResidentResults() {
    for (size_t i = 0; i < copies_.size(); ++i) {
      if (copies_[i] == nullptr) continue;
      copies_[i]->is_stale = false;
      copies_[i]->unfetched = Hull(copies_[i]->unfetched, plan_.buffers[i].written);
    }
  }

  /// Gives up the copies that the kernel may have changed, and names what a second run could not make good.
  std::vector<std::string> AssessDamage() {
    if (!has_started_) return {};
    // Results that reached Java do no harm unless they have replaced something that the kernel reads.
    bool has_changed_input = false;
    for (size_t i = 0; i < transfers_.size(); ++i) {
      has_changed_input |= transfers_[i].delivered > 0 && !plan_.buffers[i].read.empty();
    }
    std::vector<std::string> lost;
    for (size_t i = 0; i < transfers_.size(); ++i) {
      const BufferUse& use = plan_.buffers[i];
      if (use.written.empty()) continue;
      bool is_lost = has_changed_input && transfers_[i].delivered < LengthOf(use.written);
      if (Residency::Copy* copy = copies_[i]) {
        is_lost |= !Covers(use.read.empty() ? CertainlyWritten(i) : Span{}, copy->unfetched);
        copy->is_stale = true;
        copy->unfetched = {};
      }
      if (is_lost) lost.push_back(binding_.buffers[i].name);
    }
    return lost;
  }

  const Binding& binding_;
  const LaunchPlan& plan_;
  Variant& variant_;
  DeviceContext& context_;
  const Request& request_;
  std::vector<Transfer> transfers_;
  std::vector<Residency::Copy*> copies_;  ///< Null for a buffer that lasts for this launch only.
  FaultRecord record_{};
  MemoryView record_view_{&record_, 1, sizeof record_};
  Transfer fault_{.host = &record_view_, .name = "fault record"};
  PooledBuffer scalars_;
  Stage stage_ = Stage::kTransfer;
  bool has_started_ = false;
  DeviceContext::LaneLease lane_;
};

}  // namespace

Execution Execute(const Binding& binding, const Prepared& prepared, const Request& request) {
  return Executor(binding, prepared, request).Run();
}

}  // namespace kernlift::runtime
