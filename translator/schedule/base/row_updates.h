#pragma once

#include "translator/analysis/ranges.h"

namespace kernlift::schedule {

/// Whether a loop walks through neighbouring elements and updates each in place, as in `a[row * n + k] /=
/// sum`. That is several times as slow on a GPU if a driver mixes the loads and stores of different
/// iterations.
enum class RowUpdate : uint8_t {
  kNone,
  kAlone,  ///< No iteration reads what another stores, so the stores of several can wait for their last load.
  kEntangled,  ///< The loop reads other elements of an array that it stores to.
};
RowUpdate RowUpdateOf(const analysis::Survey& survey, const analysis::Ranges& ranges, ir::LoopId loop);

}  // namespace kernlift::schedule
