#pragma once

// OpenCL's images, which kernels read through samplers.

#include <memory>

#include "sinter/opencl/queue.hpp"

namespace sinter {

namespace detail::opencl {
struct ImageState;
}  // namespace detail::opencl

/// How a kernel sees integers of 8 or 16 bits: as fractions through `read_imagef`, or as they are.
enum class Texels : std::uint8_t { normalized, integer };

/// An `image1d_t` or an `image2d_t`. Unlike an array it can be written to, and its copies are the same image.
class Image {
 public:
  /// From `{width}` or `{width, channels}`. There are 1, 2 or 4 channels of `float`, `half` or integers of up to 32
  /// bits.
  template <class T>
  static Image from_1d(const Array<T>& array, Texels texels = Texels::normalized) {
    return {detail::share(array), 1, texels};
  }

  /// From `{height, width}` or `{height, width, channels}`.
  template <class T>
  static Image from_2d(const Array<T>& array, Texels texels = Texels::normalized) {
    return {detail::share(array), 2, texels};
  }

  /// What it holds now, in the type and shape that it was made from.
  template <class T>
  Array<T> to_array() const {
    return detail::wrap<T>(contents(detail::dtype_of<T>));
  }

  cl_mem native() const;

 private:
  friend struct detail::opencl::Access;
  Image(const detail::Handle& array, std::size_t dimensions, Texels texels);
  detail::Handle contents(detail::DType type) const;

  std::shared_ptr<detail::opencl::ImageState> state_;
};

/// A `sampler_t`. `wrap` and `symmetric` need normalized coordinates, `constant` gives 0, and there is no `reflect`.
struct Sampler {
  Interpolation interpolation = Interpolation::nearest;
  Border border = Border::edge;
  /// Coordinates run from 0 to 1, and not to the extent.
  bool normalized = false;
};

}  // namespace sinter
