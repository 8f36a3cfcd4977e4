#include "tests/fake_driver/ledger.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace fake {
namespace {

Counters* MapCounters(const std::string& file) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  void* memory = mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) std::abort();
  close(descriptor);
  return static_cast<Counters*>(memory);
}

cl_int TakeSignals() {
  struct sigaction action {};
  action.sa_handler = _exit;
  for (const int signal : {SIGFPE, SIGSEGV}) sigaction(signal, &action, nullptr);
  constexpr useconds_t kLinger = 200'000;
  usleep(kLinger);
  return CL_SUCCESS;
}

void Apply(std::vector<Rule>& rules, std::string_view call, std::string& action) {
  for (Rule& rule : rules) {
    if (rule.call != call && rule.call != "*") continue;
    ++rule.seen;
    if (rule.seen >= rule.first && rule.seen <= rule.last) action = rule.action;
  }
}

}  // namespace

Ledger::Ledger(const std::string& library, const cl_icd_dispatch* table)
    : table_(table),
      script_(ReadScript(library + ".script", table)),
      counters_(MapCounters(library + ".counters")),
      log_(open((library + ".calls").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {}

Actor* Ledger::OwnerOf(const void* handle) {
  const std::lock_guard lock(mutex_);
  for (Actor& actor : script_.actors) {
    if (&actor == handle) return &actor;
  }
  const auto found = objects_.find(handle);
  return found != objects_.end() ? found->second.device : nullptr;
}

std::string Ledger::ActionFor(std::string_view call, Actor* owner) {
  std::string action;
  const int64_t number = ++counters_->calls;
  if (number >= counters_->fail_first && number <= counters_->fail_last) {
    action = std::to_string(counters_->fail_status);
  }
  Apply(script_.rules, call, action);
  if (owner == nullptr) return action;
  if (owner->platform != nullptr) Apply(owner->platform->rules, call, action);
  Apply(owner->rules, call, action);
  return action;
}

cl_int Ledger::Enter(std::string_view call, const void* receiver) {
  std::unique_lock lock(mutex_);
  Actor* owner = OwnerOf(receiver);
  if (receiver != nullptr && owner == nullptr) ++counters_->misuses;
  const std::string action = ActionFor(call, owner);
  const std::string line = std::string(call) + (action.empty() ? "" : " " + action) + "\n";
  if (write(log_, line.data(), line.size()) < 0) std::abort();
  if (action.empty()) return CL_SUCCESS;
  if (action == "take-signals") return TakeSignals();
  if (action == "linger") {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::seconds(5));
    return CL_SUCCESS;
  }
  ++counters_->failures;
  lock.unlock();
  if (action == "throw") throw std::runtime_error("thrown by the fake driver");
  if (action == "crash") static_cast<void>(raise(SIGSEGV));
  while (action == "hang" || action == "crash") pause();
  if (action != "watchdog") return std::stoi(action);
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  return CL_OUT_OF_RESOURCES;
}

void Ledger::Adopt(void* handle, Kind kind, Actor* device) {
  if (handle == nullptr) return;
  const std::lock_guard lock(mutex_);
  *static_cast<const cl_icd_dispatch**>(handle) = table_;
  objects_[handle] = {kind, device, 1};
  ++counters_->live.at(static_cast<size_t>(kind));
}

void Ledger::Count(const void* handle, int references) {
  const std::lock_guard lock(mutex_);
  const auto found = objects_.find(handle);
  if (found == objects_.end()) return;
  found->second.references += references;
  if (found->second.references > 0) return;
  --counters_->live.at(static_cast<size_t>(found->second.kind));
  objects_.erase(found);
}

}  // namespace fake
