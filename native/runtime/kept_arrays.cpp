#include "native/runtime/kept_arrays.h"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "native/os/lasting.h"
#include "native/runtime/codes.h"
#include "native/runtime/kept_array.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

namespace {

using KeptList = std::vector<std::shared_ptr<KeptArray>>;

struct Register {
  std::mutex mutex;
  KeptList arrays;
  uint64_t edition = 0;  ///< Counts the changes.
  std::atomic<bool> is_empty{true};
};

Register& TheRegister() {
  static auto& instance = os::Lasting(new Register);
  return instance;
}

template <typename Wanted>
KeptList SelectKept(const Wanted& is_wanted) {
  Register& all = TheRegister();
  KeptList selected;
  if (all.is_empty) return selected;
  const std::lock_guard lock(all.mutex);
  for (const std::shared_ptr<KeptArray>& kept : all.arrays) {
    if (is_wanted(*kept)) selected.push_back(kept);
  }
  return selected;
}

/// Needs: the register's lock.
KeptSearch Search(const Register& all, const HostBuffers& buffers) {
  KeptSearch search{.edition = all.edition};
  search.finds.reserve(buffers.size());
  size_t next = 0;
  for (size_t place = 0; place < all.arrays.size(); ++place) {
    const HostBuffer& host = *all.arrays[place]->host;
    const std::optional<size_t> user =
        FindBuffer(buffers, next, [&](const HostBuffer& buffer) { return buffer.Is(host); });
    const auto includes = [&](const HostBuffer& buffer) { return buffer.Includes(host); };
    if (user || FindBuffer(buffers, next, includes)) search.finds.push_back({place, user});
  }
  return search;
}

/// Calls `change` with the records, and then drops those that nobody keeps or can reach.
template <typename Change>
void ChangeRegister(const Change& change) {
  Register& all = TheRegister();
  KeptList dropped;  // Their buffers are freed outside the lock.
  const std::lock_guard lock(all.mutex);
  change(all.arrays);
  std::erase_if(all.arrays, [&](const std::shared_ptr<KeptArray>& kept) {
    const bool is_over = kept->keepers == 0 || kept->host->IsGone();
    if (is_over) dropped.push_back(kept);
    return is_over;
  });
  ++all.edition;
  all.is_empty = all.arrays.empty();
}

template <typename Use>
void WithEachPart(const HostBuffer& array, const Use& use) {
  for (const auto& kept : SelectKept([&](const KeptArray& each) { return array.Includes(*each.host); })) {
    const std::lock_guard lock(kept->mutex);
    use(*kept);
  }
}

void ReportLoss(const KeptArray& kept, Outcome& outcome) {
  if (kept.loss.status != Status::kLost) return;
  outcome.status = Status::kLost;
  std::ranges::copy(kept.loss.lost_arrays, std::back_inserter(outcome.lost_arrays));
  std::ranges::copy(kept.loss.diagnostics, std::back_inserter(outcome.diagnostics));
}

/// An explicit kernel must not keep a copy of its own, where neither a close nor other launches would look.
void CopyInstead(const HostBuffer& kept, Request& request, Outcome& outcome) {
  if (request.residency == nullptr) return;
  for (size_t i = 0; i < request.buffers.size(); ++i) {
    if (request.kept[i] || !request.buffers[i]->Includes(kept)) continue;
    request.residency->Surrender(*request.buffers[i], outcome);
    request.kept[i] = nullptr;
  }
}

}  // namespace

std::shared_ptr<KeptArray> Keep(const HostBuffer& array, bool is_scratch) {
  std::shared_ptr<KeptArray> kept;
  ChangeRegister([&](KeptList& arrays) {
    const auto found = std::ranges::find_if(arrays, [&](const auto& each) { return array.Is(*each->host); });
    if (found != arrays.end()) ++(*found)->keepers;
    kept =
        found != arrays.end() ? *found : arrays.emplace_back(std::make_shared<KeptArray>(array, is_scratch));
  });
  return kept;
}

void Release(KeptArray& kept, Outcome& outcome) {
  {
    // Launches wait for this lock, and then find the results at home.
    const std::lock_guard lock(kept.mutex);
    if (!kept.is_scratch) kept.keepers == 1 ? kept.Close(outcome) : kept.Fetch(outcome);
    --kept.keepers;
  }
  ChangeRegister([](KeptList& /*arrays*/) {});
}

void FetchKept(const HostBuffer& array, Outcome& outcome) {
  WithEachPart(array, [&](KeptArray& kept) {
    ReportLoss(kept, outcome);
    kept.Fetch(outcome);
  });
}

void FindUnfetched(const HostBuffer& array, Outcome& outcome) {
  WithEachPart(array, [&](KeptArray& kept) {
    const std::string* name = kept.Unfetched();
    if (name == nullptr) return;
    outcome.diagnostics.push_back(
        {.code = codes::kNotFetched,
         .stage = Stage::kTransfer,
         .cause = Format("{} has results on the device, which send() with no argument would drop", *name),
         .remedy = "Name the arrays that Java has changed, as in kept.send(input), or call fetch() before "
                   "changing them."});
  });
}

void SendKept(HostBuffer& array) {
  WithEachPart(array, [&](KeptArray& kept) {
    if (array.Is(*kept.host)) {
      kept.Send(array);
      return;
    }
    // The rows that are not sent keep their results.
    const Span all{0, array.length()};
    std::vector<std::byte> sent(array.BytesOf(array.length()));
    if (!sent.empty()) array.Read(all, sent.data());
    kept.MakeWayForPart();
    if (!sent.empty()) array.Write(all, sent.data());
  });
}

void SupposeKept(Request& request, Residency& keeper) {
  request.kept.resize(request.buffers.size());
  for (size_t i = 0; i < request.buffers.size(); ++i) {
    if (!SelectKept([&](const KeptArray& kept) { return request.buffers[i]->Is(*kept.host); }).empty())
      request.kept[i] = &keeper;
  }
}

HomeLeave::HomeLeave(Outcome& outcome, const std::function<bool(const HostBuffer& kept)>& is_wanted)
    : arrays_(SelectKept([&](const KeptArray& kept) { return !kept.is_scratch && is_wanted(*kept.host); })) {
  for (const auto& kept : arrays_) ++kept->leaves;
  for (const auto& kept : arrays_) {
    const std::lock_guard lock(kept->mutex);
    if (kept->loss.status == Status::kLost) continue;
    kept->BringHome(kept->loss);
    ReportLoss(*kept, outcome);
  }
}

HomeLeave::~HomeLeave() {
  for (const auto& kept : arrays_) --kept->leaves;
}

Loan::Loan(Request& request, const driver::Device& device, Outcome& outcome) {
  FindShares(request);
  if (shares_.empty()) return;
  request.kept.resize(request.buffers.size());
  for (auto& [kept, user, lock] : shares_) {
    lock = std::unique_lock(kept->mutex);
    ReportLoss(*kept, outcome);
    const HostBuffer& host = *kept->host;
    const bool serves = user && kept->keepers > 0 && kept->leaves == 0 &&
                        host.BytesOf(host.length()) <= device.limits.max_buffer_bytes;
    if (!serves || kept->IsElsewhere(device)) kept->BringHome(outcome);
    if (serves) continue;
    CopyInstead(host, request, outcome);
    user.reset();
  }
  // Only now is Java's side settled: what came home may be a row of an array that is lent.
  for (auto& [kept, user, lock] : shares_) {
    if (!user) continue;
    HostBuffer& buffer = *request.buffers[*user];
    if (request.residency != nullptr && request.residency->Surrender(buffer, outcome)) kept->Send(buffer);
    request.kept[*user] = &kept->Lend(buffer);
  }
}

void Loan::NoteUse(const Request& request) const {
  for (const Share& share : shares_) {
    if (share.user) share.array->NoteUse(*request.buffers[*share.user]);
  }
}

void Loan::FindShares(Request& request) {
  Register& all = TheRegister();
  if (all.is_empty) return;
  const std::lock_guard lock(all.mutex);
  KeptSearch& search = request.kept_search;
  if (search.edition != all.edition) search = Search(all, request.buffers);
  shares_.reserve(search.finds.size());
  for (const auto& [place, user] : search.finds) shares_.push_back({all.arrays[place], user});
}

}  // namespace kernlift::runtime
