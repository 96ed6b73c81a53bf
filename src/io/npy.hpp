#pragma once

// The contents of a .npy file, wherever they lie.

#include <string>

#include "base/files.hpp"
#include "sinter/detail/untyped.hpp"

namespace sinter::io {

detail::Handle read_npy(InputFile& file, detail::DType type);

/// Evaluates the array, and returns `prefix` followed by its elements.
std::string download_after(std::string prefix, detail::DType type, const detail::Handle& array);

}  // namespace sinter::io
