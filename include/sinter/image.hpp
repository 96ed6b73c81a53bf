#pragma once

// Pictures: see docs/images.md. Link `sinter::image`.

#include "sinter/image/colour.hpp"
#include "sinter/image/features.hpp"
#include "sinter/image/files.hpp"
#include "sinter/image/filters.hpp"
#include "sinter/image/geometry.hpp"
#include "sinter/image/objects.hpp"
#include "sinter/ndimage.hpp"
