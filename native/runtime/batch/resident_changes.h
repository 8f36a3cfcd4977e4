#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "native/runtime/queue/fence.h"
#include "native/runtime/resident/resident_array.h"

namespace kernlift::runtime {

/// The resident arrays whose copies a batch has changed since Java last had all its results. Other threads
/// may use them meanwhile, and wait at a fence when they do.
class ResidentChanges {
 public:
  const Fence* fence() const { return fence_.get(); }
  /// A second fence, for those who would change an array whose range the batch relies on. They see no
  /// results.
  const Fence* reliance() const { return reliance_.get(); }

  /// A number for the time since `Clear`, which no other batch has.
  uint64_t stretch() const { return stretch_; }

  /// Call it before an upload or a launch changes the copy. Needs: the array's lock.
  void Note(const std::shared_ptr<ResidentArray>& array, const Queue& queue);
  /// Call it before a launch is queued whose proofs rest on the copy's range. Needs: the array's lock.
  void NoteReliance(Residency::Copy& copy, const Queue& queue);
  /// Call it before the copy is told of a launch that a fault may keep from running. Needs: the array's lock.
  void NoteUnsure(const std::shared_ptr<ResidentArray>& array, int32_t ticket);
  /// Says that those launches have run.
  void Confirm() { unsure_.clear(); }
  /// Has the copies forget those after this one, which has faulted.
  void ForgetLaunchesAfter(int32_t ticket);
  /// Says that the changes stand. Needs: the queue has finished.
  void Clear();
  /// Takes them back, by having the next launch upload Java's contents. Gives the names of the arrays for
  /// which Java does not have the contents from before.
  std::vector<std::string> Undo();

 private:
  /// What a copy knew before a launch.
  struct Marks {
    std::shared_ptr<ResidentArray> array;
    int32_t ticket;
    SpanSet unfetched;
    Span used;
  };

  static uint64_t NewStretch();

  uint64_t stretch_ = NewStretch();
  std::vector<Marks> unsure_;
  /// For each, whether Java had its newest contents.
  std::map<std::shared_ptr<ResidentArray>, bool> arrays_;
  std::shared_ptr<Fence> fence_;
  std::shared_ptr<Fence> reliance_;
};

}  // namespace kernlift::runtime
