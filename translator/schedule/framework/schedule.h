#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "translator/schedule/framework/fields.h"
#include "translator/schedule/framework/rewrite.h"

namespace kernlift::schedule {

/// What a step changes. A schedule applies its steps in this order, whatever order they were found in.
enum class Level : uint8_t {
  kNest,     ///< Which loops the kernel has, and which are dimensions of its range or another kernel's.
  kKernel,   ///< The kernel as it was written.
  kMapping,  ///< How the device's work items stand for the user's. Every schedule has one such step.
  kItem,     ///< The code of one item.
  kEntry,    ///< The function in which a work item starts. No schedule has two such steps.
};

/// One application of a transformation. It holds all that the resulting source depends on, and no more.
class Step {
 public:
  virtual ~Step() = default;
  virtual std::string_view name() const = 0;
  virtual Level level() const = 0;
  virtual std::string PrintFields() const = 0;
  virtual void Apply(Rewrite& rewrite) const = 0;
};

/// Makes a step of a plain struct that has `kName`, `kLevel`, `Visit(Fields&)` and `Apply(Rewrite&)`.
template <typename Data>
class StepOf final : public Step {
 public:
  static std::shared_ptr<const Step> Parse(Fields& fields) {
    Data parsed;
    parsed.Visit(fields);
    return std::make_shared<const StepOf>(std::move(parsed));
  }

  explicit StepOf(Data given) : data(std::move(given)) {}

  std::string_view name() const override { return Data::kName; }
  Level level() const override { return Data::kLevel; }
  std::string PrintFields() const override {
    Fields fields;
    Data(data).Visit(fields);
    return fields.Finish();
  }
  void Apply(Rewrite& rewrite) const override { data.Apply(rewrite); }

  const Data data;
};

/// The steps that turn a kernel into one variant of it. Its text, with one line for each step, is the key
/// under which the variant is built and kept.
class Schedule {
 public:
  /// Goes after the other steps of its level.
  void Add(std::shared_ptr<const Step> step);
  /// Goes before all others.
  void Prepend(std::shared_ptr<const Step> step) { steps_.insert(steps_.begin(), std::move(step)); }
  void Remove(const Step& step);

  const std::vector<std::shared_ptr<const Step>>& steps() const { return steps_; }
  bool Has(Level level) const;
  /// The data of its steps of one kind.
  template <typename Data>
  std::vector<const Data*> All() const {
    std::vector<const Data*> found;
    for (const auto& step : steps_) {
      if (const auto* own = dynamic_cast<const StepOf<Data>*>(step.get())) found.push_back(&own->data);
    }
    return found;
  }

  std::string ToString() const;
  /// Needs: the module in `Form::kScalar` that the steps were found for. Gives: `Form::kScheduled`.
  ir::Module Apply(ir::Module module) const;

 private:
  std::vector<std::shared_ptr<const Step>> steps_;
};

}  // namespace kernlift::schedule
