#pragma once

// The pass `sort_scatters`. A GPU's atomics give the same result in any order, and are several times as fast where
// neighbours go to neighbouring places. So places that many scatters share are sorted once. The new order is pushed
// down through element-wise work and gathers, so that what the steps share is reordered once too.
//
//   %3 gather %1 %0                    %4 sort %2             once
//   %4 scatter ... %2 %3       =>      %5 gather %0 %4        once
//                                      %6 gather %2 %4        once
//                                      %7 gather %1 %5
//                                      %8 scatter ... %6 %7

#include "loops/roll.hpp"

namespace sinter::jit {

Rolled sort_scatters(Rolled rolled, const Target& target);

}  // namespace sinter::jit
