#pragma once

// The contents of a .npy file, wherever they lie.

#include <optional>

#include "io/npy_header.hpp"
#include "sinter/detail/untyped.hpp"

namespace sinter::io {

detail::Handle read_npy(InputFile& file, std::optional<detail::DType> type);
/// Some rows of the array, from a file whose header has been read.
detail::Handle read_npy_rows(InputFile& file, const NpyHeader& header, detail::DType type, Rows rows);

}  // namespace sinter::io
