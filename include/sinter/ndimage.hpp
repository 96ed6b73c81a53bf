#pragma once

// SciPy's `ndimage`, for arrays of any rank and any real type: see docs/ndimage.md. Link `sinter::image`.

#include "sinter/ndimage/filters.hpp"
#include "sinter/ndimage/interpolation.hpp"
#include "sinter/ndimage/morphology.hpp"
#include "sinter/ndimage/objects.hpp"
