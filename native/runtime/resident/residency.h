#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "native/runtime/base/outcome.h"
#include "native/runtime/memory/host_buffer.h"
#include "native/runtime/queue/device_context.h"
#include "native/runtime/queue/fence.h"
#include "translator/types/span_set.h"

namespace kernlift::runtime {

/// Arrays that stay on a device, by identity. For one thread at a time.
class Residency {
 public:
  enum class Kind : uint8_t {
    kExplicit,  ///< Those of one explicit kernel.
    kShared,    ///< One that any kernel may use, under any name.
    kScratch,   ///< As `kShared`, but its first copy need not have the host's contents.
  };

  /// The device's copy of one array.
  struct Copy {
    Copy(const HostBuffer& array, PooledBuffer storage);
    ~Copy();
    Copy(const Copy&) = delete;
    Copy& operator=(const Copy&) = delete;

    /// Call it before an upload or a launch changes it. It waits for the batches that rely on its range, but
    /// for the caller's `own`, and forgets that range. Throws `cl::Error`.
    void PrepareChange(const Fence* own = nullptr);
    /// Uploads all of it for a launch, and learns its range if it holds indices. Throws what the queue does.
    void Upload(Transfer& transfer, const BufferUse& use, Queue& queue);
    /// Reads it back to learn its range. Needs: no unfinished command changes it. Throws `cl::Error`.
    void Measure(DeviceContext& context);
    /// Notes that a batch has launches behind this fence whose proofs rest on its range.
    void NoteReliance(const std::shared_ptr<Fence>& batch);
    /// Notes that a launch has done this to it.
    void NoteLaunch(const BufferUse& use);

    std::unique_ptr<HostBuffer> host;
    PooledBuffer device;
    std::string name;   ///< Under which a launch last used it.
    SpanSet unfetched;  ///< Where the device is newer than the host.
    Span used;          ///< Where launches have relied on its contents, since the host's were last looked at.
    Span last_written;  ///< By the latest launch.
    /// What that launch has filled of the uploaded elements that were neither used nor had results.
    std::vector<Span> newly_filled;
    bool is_stale = true;  ///< The host's contents are to replace the device's. Then nothing is unfetched.
    /// The buffer that `Select` found it to be, in the launch that is being readied.
    const HostBuffer* user = nullptr;
    /// What was last uploaded there, unless results have been fetched since. Only for elements of 4 bytes.
    std::optional<LeadingInts> leading;
    bool is_as_uploaded = false;  ///< No launch may have changed it since.
    bool holds_indices = false;   ///< A launch has been planned with its range, so later uploads are scanned.
    /// Of the ints that were last uploaded, if they have been scanned and it `is_as_uploaded`.
    std::optional<IntRange> range;
    std::weak_ptr<Fence> fence;                 ///< Of a batch that has queued changes to it.
    std::vector<std::weak_ptr<Fence>> reliant;  ///< See `NoteReliance`.
  };

  explicit Residency(Kind kind = Kind::kExplicit) : kind_(kind) {}

  /// The device memory that all residencies hold.
  static uint64_t HeldBytes();

  /// Whether there are copies on another device, or on this one from before a reset.
  bool IsElsewhere(const driver::Device& device) const;

  /// Readies the copies for a launch with these buffers. Those that it does not use are freed, unless they
  /// have unfetched results. Those that it reaches as rows of a table go home, which may end `outcome` in a
  /// loss. See `Request` for `series`.
  void Select(const HostBuffers& buffers, uint64_t series, Outcome& outcome);

  /// The copy of an array, made if need be. Needs: no copies on another device, and unless the kind is
  /// `kExplicit` the same array each time. It waits for the changes of any batch but the caller's `own`.
  /// Throws `cl::Error`.
  Copy& Bind(HostBuffer& array, const std::string& name, DeviceContext& context, Storage storage,
             const Fence* own = nullptr);

  /// The copy, if there is one. Needs: another kind than `kExplicit`.
  Copy* only_copy() { return copies_.empty() ? nullptr : &copies_.front(); }

  /// The copy that `Bind` would give, or null if it would make one.
  Copy* CopyOf(const HostBuffer& array);

  /// The range that the copy of an array of ints is likely to have once a launch has bound it. New contents
  /// are taken to be like the old, so that only their upload has to scan them. Throws `cl::Error`.
  std::optional<IntRange> ExpectedRangeOf(HostBuffer& array);
  /// What a launch that binds an array of ints under this name will find there, if the host knows.
  std::optional<LeadingInts> LeadingIntsOf(HostBuffer& array, const std::string& name);

  void Put(const HostBuffer& array);
  /// Downloads the array's unfetched results. After a loss the copy is kept, so that asking again may
  /// succeed.
  void Get(const HostBuffer& array, Outcome& outcome);
  /// Downloads all unfetched results. After a loss they stay unfetched.
  void FetchResults(Outcome& outcome);
  /// The same for the only copy, into another buffer of its length.
  void FetchResultsInto(HostBuffer& target, Outcome& outcome) { Fetch(*only_copy(), target, outcome); }
  /// Downloads all unfetched results and forgets every copy.
  void BringHome(Outcome& outcome);
  /// The same for one array, which another is to keep. Says whether it had results.
  bool Surrender(const HostBuffer& array, Outcome& outcome);

 private:
  Copy* Find(const HostBuffer& array);
  void Fetch(Copy& copy, Outcome& outcome) { Fetch(copy, *copy.host, outcome); }
  void Fetch(Copy& copy, HostBuffer& target, Outcome& outcome);

  Kind kind_;
  std::shared_ptr<DeviceContext> context_;
  uint64_t selected_series_ = 0;
  std::list<Copy> copies_;
};

}  // namespace kernlift::runtime
