#pragma once

#include "native/runtime/launch/request.h"
#include "translator/api/program.h"

/// A launch is planned with the ranges that its kept index arrays are expected to have. An unchecked kernel
/// must not rest on an expectation, so it starts only once the ranges of the uploaded bytes have confirmed
/// it.
namespace kernlift::runtime {

/// The device's copy of an array is not known to be within the range that the launch was planned for.
struct RangeUnconfirmed {};

/// Sets the request's element ranges. Needs: its keepers are ready to bind its arrays.
void ExpectElementRanges(const Program& program, Request& request);
/// The same for a request that has no keepers, since it is only explained or estimated.
void SupposeElementRanges(const Program& program, Request& request, bool is_explicit);

/// Call it between the uploads and the kernel. Throws `RangeUnconfirmed`.
void ConfirmElementRanges(const Request& request);

/// Calls `launch`, which plans and starts the request, until its ranges are confirmed. A failed try has
/// measured the true ones. If those fail too, another thread is changing the array, and the last try has
/// none.
template <typename Launch>
void WithElementRanges(const Program& program, Request& request, const Launch& launch) {
  for (int tries = 0; tries < 2; ++tries) {
    ExpectElementRanges(program, request);
    try {
      return launch();
    } catch (const RangeUnconfirmed&) {
      request.facts.element_ranges.clear();
    }
  }
  launch();
}

}  // namespace kernlift::runtime
