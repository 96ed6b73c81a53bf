#pragma once

// Going backwards needs the values that were met going forwards. A long trace is cut into segments: only what crosses
// each cut is kept, and a segment's values are made again when its turn comes.

#include "api/derivatives/trace.hpp"

namespace sinter::detail::derivatives {

/// The first place of each segment, and then the trace's end. Their count grows with the square root of its length.
std::vector<Place> choose_segments(const Trace& trace);

}  // namespace sinter::detail::derivatives
