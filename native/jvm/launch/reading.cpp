#include "native/jvm/launch/reading.h"

#include <atomic>
#include <utility>

#include "native/jvm/buffers/java_buffers.h"
#include "native/jvm/launch/atomic_turn.h"
#include "translator/analysis/survey.h"

namespace kernlift::jvm {

Reading::Reading(std::shared_ptr<const Specialisation> specialisation, std::unique_ptr<Snapshot> snapshot,
                 bool should_last)
    : specialisation_(std::move(specialisation)),
      snapshot_(std::move(snapshot)),
      is_lasting_(should_last && snapshot_->RememberArrays()) {
  static std::atomic<uint64_t> count{0};
  if (is_lasting_) request_.series = ++count;
  snapshot_->ReadScalars(request_.facts.scalars);
  request_.source = this;
  request_.buffers = BuffersOf(*snapshot_);
  request_.take_turn = [objects = snapshot_.get()](std::span<const BufferUse> uses) {
    return TakeTurn(*objects, uses);
  };
  request_.facts.buffer_lengths.reserve(request_.buffers.size());
  for (const auto& buffer : request_.buffers) request_.facts.buffer_lengths.push_back(buffer->length());
}

LaunchRequest& Reading::CompleteRequest(JNIEnv* env, jintArray encoded) {
  ReadRequest(env, encoded, request_);
  // A derived group size changes erratically with the range, and would keep launches from being foreseen.
  if (request_.facts.local_is_derived && !specialisation_->executable->program().survey()->observes_groups)
    request_.facts.local = {1, 1, 1};
  return request_;
}

bool Reading::Suspend() {
  snapshot_->Suspend();
  // G1 frees a large array early only if there is not even a weak reference to it.
  constexpr size_t kLargeBytes = size_t{512} << 10;
  for (size_t i = 0; !is_resumed_ && i < request_.buffers.size(); ++i) {
    const runtime::HostBuffer& buffer = *request_.buffers[i];
    if (buffer.BytesOf(buffer.length()) >= kLargeBytes && request_.KeeperOf(i) == nullptr) return false;
  }
  return is_lasting_;
}

bool Reading::Resume(JNIEnv* env, jobject kernel) {
  if (env != snapshot_->env() || specialisation_->classes->IsOutdated(env) || !snapshot_->Resume(kernel)) {
    return false;
  }
  snapshot_->ReadScalars(request_.facts.scalars);
  is_resumed_ = true;
  return true;
}

bool Reading::HasSameObjects() const {
  const std::unique_ptr<Snapshot> now =
      Snapshot::Take(snapshot_->env(), snapshot_->layout(), snapshot_->single(kKernelNode));
  return now && now->HasObjectsOf(*snapshot_) && HasSameScalars(*now, false);
}

bool Reading::HasSameScalars(const Snapshot& now, bool is_volatile) const {
  std::vector<uint64_t> values;
  now.ReadScalars(values);
  for (size_t i = 0; i < values.size(); ++i) {
    const ScalarArgument& scalar = now.layout().binding.scalars[i];
    if (scalar.is_volatile == is_volatile && scalar.source.kind != ScalarSource::Kind::kSeed &&
        values[i] != request_.facts.scalars[i])
      return false;
  }
  return true;
}

}  // namespace kernlift::jvm
