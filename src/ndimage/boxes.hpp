#pragma once

#include "ndimage/footprint.hpp"

namespace sinter::detail::ndimage {

/// The sum, the least or the largest of a box round each element, at a cost that does not grow with the box.
Term combine_in_box(Combiner combiner, Term array, const Footprint& box, Frame frame);
/// The same, with the taps of a padded array written out.
Term combine_taps(Combiner combiner, const Term& wide, const Footprint& footprint);

}  // namespace sinter::detail::ndimage
