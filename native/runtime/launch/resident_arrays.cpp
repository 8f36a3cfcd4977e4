#include "native/runtime/launch/resident_arrays.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <map>

#include "native/os/lasting.h"
#include "native/runtime/base/codes.h"
#include "native/runtime/memory/int_range.h"
#include "native/runtime/resident/resident_array.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

namespace {

using ResidentList = std::vector<std::shared_ptr<ResidentArray>>;

struct Register {
  std::mutex mutex;
  ResidentList arrays;                     ///< By `SortKeyOf`, and then by age.
  std::map<int64_t, ResidentList> blocks;  ///< What has been kept for each that is open.
  int host_accesses = 0;
  uint64_t edition = 0;  ///< Counts the changes.
  /// Those of `arrays` at this edition, side by side so that a search follows no pointers.
  std::vector<int64_t> sort_keys;
  std::atomic<bool> is_empty{true};
};

Register& TheRegister() {
  static auto& instance = os::Lasting(new Register);
  return instance;
}

template <typename Wanted>
ResidentList SelectResident(const Wanted& is_wanted) {
  Register& all = TheRegister();
  ResidentList selected;
  if (all.is_empty) return selected;
  const std::lock_guard lock(all.mutex);
  for (const std::shared_ptr<ResidentArray>& kept : all.arrays) {
    if (is_wanted(*kept)) selected.push_back(kept);
  }
  return selected;
}

/// Single arrays are sorted by their one key, so that a launch need not look at them all. The others come
/// last.
int64_t SortKeyOf(const std::shared_ptr<ResidentArray>& kept) {
  return kept->keys.begin < 0 && LengthOf(kept->keys) == 1 ? kept->keys.begin : 0;
}

/// Needs: the register's lock.
void NoteChange(Register& all) {
  ++all.edition;
  all.sort_keys.resize(all.arrays.size());
  std::ranges::transform(all.arrays, all.sort_keys.begin(), SortKeyOf);
}

std::shared_ptr<ResidentArray> Add(ResidentList& arrays, const HostBuffer& array, bool is_scratch) {
  auto kept = std::make_shared<ResidentArray>(array, is_scratch);
  arrays.insert(std::ranges::upper_bound(arrays, SortKeyOf(kept), {}, SortKeyOf), kept);
  return kept;
}

/// The places of the arrays that have keys in common with any of the buffers, in ascending order.
std::vector<size_t> PlacesNear(const Register& all, const HostBuffers& buffers) {
  const ResidentList& arrays = all.arrays;
  const auto place_of = [&](int64_t key) {
    return static_cast<size_t>(std::ranges::lower_bound(all.sort_keys, key) - all.sort_keys.begin());
  };
  const size_t singles = place_of(0);
  std::vector<size_t> places;
  places.reserve(buffers.size());
  for (const std::unique_ptr<HostBuffer>& buffer : buffers) {
    const Span keys = buffer->Keys();
    for (size_t place = place_of(keys.begin); place < singles && all.sort_keys[place] < keys.end; ++place)
      places.push_back(place);
    for (size_t place = singles; place < arrays.size(); ++place) {
      if (!Meet(arrays[place]->keys, keys).empty()) places.push_back(place);
    }
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

/// Needs: the register's lock.
ResidentSearch Search(const Register& all, const HostBuffers& buffers) {
  ResidentSearch search{.edition = all.edition};
  search.finds.reserve(buffers.size());
  size_t next = 0;
  for (const size_t place : PlacesNear(all, buffers)) {
    const HostBuffer& host = *all.arrays[place]->host;
    const std::optional<size_t> user =
        FindBuffer(buffers, next, [&](const HostBuffer& buffer) { return buffer.Is(host); });
    const auto includes = [&](const HostBuffer& buffer) { return buffer.Includes(host); };
    if (user || FindBuffer(buffers, next, includes)) search.finds.push_back({place, user});
  }
  return search;
}

/// Keeps the buffers that a block reaches, and says whether there were any. Needs: the register's lock.
bool KeepReached(Register& all, const HostBuffers& buffers, const ResidentSearch& search) {
  // Each launch looks through the register. Further arrays travel as if no block reached them.
  constexpr size_t kMostForBlock = 4096;
  if (all.blocks.empty() || all.host_accesses > 0) return false;
  const size_t before = all.arrays.size();
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (std::ranges::count(search.finds, std::optional(i), &ResidentSearch::Find::user) > 0) continue;
    const auto block = all.blocks.find(buffers[i]->ReachingBlock());
    if (block != all.blocks.end() && block->second.size() < kMostForBlock)
      block->second.push_back(Add(all.arrays, *buffers[i], false));
  }
  return all.arrays.size() > before;
}

/// Calls `change` with the records, and then drops those that nobody keeps or can reach.
template <typename Change>
void ChangeRegister(const Change& change) {
  Register& all = TheRegister();
  ResidentList dropped;  // Their buffers are freed outside the lock.
  const std::lock_guard lock(all.mutex);
  change(all.arrays);
  std::erase_if(all.arrays, [&](const std::shared_ptr<ResidentArray>& kept) {
    const bool is_over = (kept->keepers == 0 && !kept->is_loss_unclaimed) || kept->host->IsGone();
    if (is_over) dropped.push_back(kept);
    return is_over;
  });
  NoteChange(all);
  all.is_empty = all.arrays.empty() && all.blocks.empty();
}

template <typename Use>
void WithEachPart(const HostBuffer& array, const Use& use) {
  for (const auto& kept :
       SelectResident([&](const ResidentArray& each) { return array.Includes(*each.host); })) {
    const std::lock_guard lock(kept->mutex);
    use(*kept);
  }
}

void AddReport(const Outcome& from, Outcome& to) {
  if (from.status == Status::kLost) to.status = Status::kLost;
  std::ranges::copy(from.lost_arrays, std::back_inserter(to.lost_arrays));
  std::ranges::copy(from.diagnostics, std::back_inserter(to.diagnostics));
}

void LetGo(ResidentArray& kept, bool is_dropped, Outcome& outcome) {
  // Launches wait for this lock, and then find the results at home.
  const std::lock_guard lock(kept.mutex);
  if (is_dropped && kept.keepers == 1) {
    Outcome own;
    kept.Abandon(own);
    AddReport(own, outcome);
  } else if (is_dropped) {
    kept.Rescue(outcome);
  } else if (!kept.is_scratch) {
    kept.keepers == 1 ? kept.Close(outcome) : kept.Fetch(outcome);
    kept.is_loss_unclaimed = false;
  }
  --kept.keepers;
}

void ReportLoss(const ResidentArray& kept, Outcome& outcome) {
  if (kept.loss.status == Status::kLost) AddReport(kept.loss, outcome);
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

std::shared_ptr<ResidentArray> Keep(const HostBuffer& array, bool is_scratch) {
  std::shared_ptr<ResidentArray> kept;
  ChangeRegister([&](ResidentList& arrays) {
    const auto found = std::ranges::find_if(arrays, [&](const auto& each) { return array.Is(*each->host); });
    if (found != arrays.end()) ++(*found)->keepers;
    kept = found != arrays.end() ? *found : Add(arrays, array, is_scratch);
  });
  return kept;
}

void Release(ResidentArray& kept, bool is_dropped, Outcome& outcome) {
  LetGo(kept, is_dropped, outcome);
  ChangeRegister([](ResidentList& /*arrays*/) {});
}

void OpenBlock(int64_t number) {
  ChangeRegister([&](ResidentList& /*arrays*/) { TheRegister().blocks[number]; });
}

void CloseBlock(int64_t number, bool is_dropped, Outcome& outcome) {
  ResidentList reached;
  ChangeRegister(
      [&](ResidentList& /*arrays*/) { reached = std::move(TheRegister().blocks.extract(number).mapped()); });
  for (const std::shared_ptr<ResidentArray>& kept : reached) LetGo(*kept, is_dropped, outcome);
  ChangeRegister([](ResidentList& /*arrays*/) {});
}

void FetchResident(const HostBuffer& array, Outcome& outcome) {
  WithEachPart(array, [&](ResidentArray& kept) {
    ReportLoss(kept, outcome);
    kept.Fetch(outcome);
  });
}

void FindUnfetched(const HostBuffer& array, Outcome& outcome) {
  WithEachPart(array, [&](ResidentArray& kept) {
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

void SendResident(HostBuffer& array) {
  WithEachPart(array, [&](ResidentArray& kept) {
    if (array.IncludesAll(*kept.host)) {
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

void ExpectChange(const HostBuffer& array) {
  WithEachPart(array, [](ResidentArray& kept) { kept.ExpectChange(); });
}

bool IsResident(const HostBuffer& array) {
  return array.ReachingBlock() != 0 ||
         !SelectResident([&](const ResidentArray& kept) { return array.Includes(*kept.host); }).empty();
}

void SupposeResident(Request& request, Residency& keeper) {
  request.kept.resize(request.buffers.size());
  for (size_t i = 0; i < request.buffers.size(); ++i) {
    const HostBuffer& buffer = *request.buffers[i];
    if (buffer.ReachingBlock() != 0 ||
        !SelectResident([&](const ResidentArray& kept) { return buffer.Is(*kept.host); }).empty())
      request.kept[i] = &keeper;
  }
}

std::optional<IntRange> ExpectedRangeOfResident(HostBuffer& array, bool stays) {
  const ResidentList kept = SelectResident([&](const ResidentArray& each) { return array.Is(*each.host); });
  if (kept.empty())
    return stays || array.ReachingBlock() != 0 ? std::optional(ScanInts(array)) : std::nullopt;
  const std::lock_guard lock(kept.front()->mutex);
  return kept.front()->ExpectedRangeOf(array);
}

HostAccess::HostAccess(Outcome& outcome, const std::function<bool(const HostBuffer& kept)>& is_wanted) {
  ChangeRegister([](ResidentList& /*arrays*/) { ++TheRegister().host_accesses; });
  arrays_ = SelectResident([&](const ResidentArray& kept) {
    return !kept.is_scratch && kept.host->BarredNow() != Barred::kWrongThread && is_wanted(*kept.host);
  });
  for (const auto& kept : arrays_) ++kept->host_accesses;
  for (const auto& kept : arrays_) {
    const std::lock_guard lock(kept->mutex);
    const bool is_lost = kept->loss.status == Status::kLost;
    if (!is_lost) kept->BringHome(kept->loss);
    if (!is_lost || kept->is_loss_unclaimed) ReportLoss(*kept, outcome);
    if (kept->keepers == 0) kept->is_loss_unclaimed = false;
  }
}

HostAccess::~HostAccess() {
  for (const auto& kept : arrays_) --kept->host_accesses;
  ChangeRegister([](ResidentList& /*arrays*/) { --TheRegister().host_accesses; });
}

ResidentLock::ResidentLock(Request& request, const driver::Device& device, Outcome& outcome) {
  FindShares(request);
  if (shares_.empty()) return;
  request.kept.resize(request.buffers.size());
  for (auto& [kept, user, lock] : shares_) {
    lock = std::unique_lock(kept->mutex);
    ReportLoss(*kept, outcome);
    const HostBuffer& host = *kept->host;
    const bool serves = user && kept->keepers > 0 && kept->host_accesses == 0 &&
                        host.BytesOf(host.length()) <= device.target.max_buffer_bytes;
    if (!serves || kept->IsElsewhere(device)) kept->BringHome(outcome);
    if (serves) continue;
    CopyInstead(host, request, outcome);
    user.reset();
  }
  // Only now is Java's side settled: what came home may be a row of an array that the device uses in place.
  for (auto& [kept, user, lock] : shares_) {
    if (!user) continue;
    HostBuffer& buffer = *request.buffers[*user];
    if (request.residency != nullptr && request.residency->Surrender(buffer, outcome)) kept->Send(buffer);
    request.kept[*user] = &kept->Provide(buffer);
  }
}

void ResidentLock::Sample(const Request& request, std::span<const BufferUse> uses) {
  for (const auto& [kept, user, lock] : shares_) {
    if (user && kept->SampleHasChanged(*request.buffers[*user], uses[*user]) && kept->NoteMissedChange())
      missed_.push_back(*user);
  }
}

void ResidentLock::ReportIfDropped(const Request& request, const std::function<void()>& collect,
                                   Outcome& outcome) const {
  if (missed_.empty() || outcome.status != Status::kDone) return;
  collect();
  for (const size_t buffer : missed_) {
    if (request.buffers[buffer]->ReachingBlock() != 0) continue;
    ResidentArray& kept = *ArrayOf(buffer);
    Outcome own;
    kept.Abandon(own);
    AddReport(std::exchange(kept.loss, {}), outcome);
    kept.is_loss_unclaimed = false;
  }
}

void ResidentLock::NoteUse(const Request& request) const {
  for (const Share& share : shares_) {
    if (share.user) share.array->NoteUse(*request.buffers[*share.user]);
    if (share.array->keepers == 0 && share.array->is_loss_unclaimed.exchange(false))
      ChangeRegister([](ResidentList& /*arrays*/) {});
  }
}

bool ResidentLock::ServesAll(const Request& request) const {
  return std::ranges::all_of(shares_, [&](const Share& share) {
    for (size_t i = 0; !share.user && i < request.buffers.size(); ++i) {
      if (request.KeeperOf(i) == nullptr && request.buffers[i]->Includes(*share.array->host)) return false;
    }
    return true;
  });
}

std::shared_ptr<ResidentArray> ResidentLock::ArrayOf(size_t buffer) const {
  const auto found = std::ranges::find(shares_, std::optional(buffer), &Share::user);
  return found == shares_.end() ? nullptr : found->array;
}

void ResidentLock::FindShares(Request& request) {
  Register& all = TheRegister();
  if (all.is_empty) return;
  const std::lock_guard lock(all.mutex);
  ResidentSearch& search = request.resident_search;
  if (search.edition != all.edition) {
    search = Search(all, request.buffers);
    if (KeepReached(all, request.buffers, search)) {
      NoteChange(all);
      search = Search(all, request.buffers);
    }
  }
  shares_.reserve(search.finds.size());
  for (const auto& [place, user] : search.finds) shares_.push_back({all.arrays[place], user});
}

}  // namespace kernlift::runtime
