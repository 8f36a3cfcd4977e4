#include "native/runtime/submission.h"

#include <utility>

#include "native/runtime/holdings.h"

namespace kernlift::runtime {
namespace {

using Kind = Parameter::Kind;

bool ChangesWithPass(Kind kind) {
  return kind == Kind::kPass || kind == Kind::kFault || kind == Kind::kEarlierFault;
}

Transfer ProvideWhole(MemoryView& view, std::string_view name, DeviceContext& context, Lane& lane) {
  return Provide(view, name, {.read = {0, view.length()}}, context, lane);
}

}  // namespace

void Submission::Open(Lane& lane) {
  for (const Parameter& parameter : variant_.source.parameters) {
    if (parameter.kind == Kind::kScalars) {
      std::vector<uint64_t> values = scalars_;
      MemoryView view(values.data(), sizeof(uint64_t), values.size());
      spilled_scalars_.device = ProvideWhole(view, "scalars", *prepared_.context, lane).device;
    } else if (parameter.kind == Kind::kFault || parameter.kind == Kind::kEarlierFault) {
      constexpr std::string_view kName = "fault record";
      PooledBuffer clear = std::move(lane.clear_fault_records.at(record_count_));
      Record& record = records_.at(record_count_++).emplace();
      record.transfer = clear ? Transfer{&record.view, std::move(clear), kName}
                              : ProvideWhole(record.view, kName, *prepared_.context, lane);
    }
  }
}

void Submission::Enqueue(Lane& lane, std::span<const Transfer> buffers, Span passes, Lane::Order* order) {
  const std::vector<Parameter>& parameters = variant_.source.parameters;
  {
    const std::lock_guard lock(variant_.mutex);
    for (auto pass = static_cast<int32_t>(passes.begin); pass < passes.end; ++pass) {
      for (cl_uint i = 0; i < parameters.size(); ++i) {
        if (pass == passes.begin || ChangesWithPass(parameters[i].kind)) SetArgument(i, buffers, pass, lane);
      }
      lane.Enqueue(variant_.kernel->handle, prepared_.plan, order);
      has_started_ = true;
    }
  }
  for (std::optional<Record>& record : records_) {
    if (record) lane.Download(record->transfer, {0, record->view.length()});
  }
}

std::optional<FaultRecord> Submission::Close(Lane& lane) {
  std::optional<FaultRecord> found = fault();
  for (size_t i = 0; !found && i < record_count_; ++i) {
    lane.clear_fault_records.at(i) = std::move(records_.at(i)->transfer.device);
  }
  return found;
}

std::optional<FaultRecord> Submission::fault() const {
  for (const std::optional<Record>& record : records_) {
    if (record && record->contents.site > 0) return record->contents;
  }
  return std::nullopt;
}

void Submission::SetArgument(cl_uint position, std::span<const Transfer> buffers, int32_t pass, Lane& lane) {
  const auto set = [&](uint64_t identity, const auto& value) {
    std::optional<uint64_t>& current = variant_.arguments[position];
    if (current == identity) return;
    current.reset();
    variant_.kernel->handle.setArg(position, value);
    current = identity;
  };
  const auto set_number = [&](auto number) { set(static_cast<uint64_t>(number), number); };
  const auto set_buffer = [&](const Transfer& transfer) {
    lane.Use(transfer.device);
    set(transfer.device->number, transfer.device->handle);
  };
  const Parameter parameter = variant_.source.parameters[position];
  const auto turn = static_cast<size_t>(pass);
  switch (parameter.kind) {
    case Kind::kBuffer: set_buffer(buffers[parameter.index]); break;
    case Kind::kScalars: set_buffer(spilled_scalars_); break;
    case Kind::kFault: set_buffer(records_.at(turn % record_count_)->transfer); break;
    case Kind::kEarlierFault: set_buffer(records_.at((turn + 1) % record_count_)->transfer); break;
    case Kind::kWord: set_number(prepared_.plan.words.at(parameter.index)); break;
    case Kind::kPass: set_number(pass); break;
    case Kind::kScalar: {
      const uint64_t bits = scalars_.at(parameter.index);
      if (SizeOf(binding_.scalars.at(parameter.index).type) == sizeof bits) {
        set_number(bits);
      } else {
        set_number(static_cast<uint32_t>(bits));
      }
    }
  }
}

}  // namespace kernlift::runtime
