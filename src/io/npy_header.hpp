#pragma once

// The start of a .npy file, in versions 1 to 3 of NumPy's format.

#include <string>

#include "base/files.hpp"
#include "base/types.hpp"

namespace sinter::io {

struct NpyHeader {
  DType type = DType::f32;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape{};
};

NpyHeader read_npy_header(InputFile& file);

/// Version 1, for a little-endian array in row-major order.
std::string write_npy_header(DType type, const Shape& shape);

}  // namespace sinter::io
