#include "sinter/image/geometry.hpp"

#include <cmath>
#include <numbers>

#include "image/support.hpp"

namespace sinter::image {
namespace {

using Places = Array<int>;

/// The coordinate that stands for each beyond the ends. For a constant border, any will do.
Places within(const Places& at, std::int64_t extent, Border border) {
  if (border <= Border::edge || extent == 1) return clip(at, 0, extent - 1);
  if (border == Border::wrap) return at % extent;
  const std::int64_t mirror = border == Border::reflect ? 2 * extent - 2 : 2 * extent - 1;
  const Places turned = at % (border == Border::reflect ? mirror : mirror + 1);
  return minimum(turned, mirror - turned);
}

template <class T>
Array<T> pixels_at(const Array<T>& picture, const Places& rows, const Places& columns, Border border) {
  const Shape shape = picture.shape();
  const Places row = within(rows, shape[0], border);
  const Places column = within(columns, shape[1], border);
  const Array<T> found = picture(row, column);
  return border == Border::constant ? where(per_pixel(row == rows && column == columns, shape), found, 0) : found;
}

template <class F>
Array<F> down_rows(std::int64_t height) {
  return arange<F>(height)(slice(), newaxis);
}

}  // namespace

template <Pixel T>
Array<T> warp(const Array<T>& picture, const Array<Real<T>>& rows, const Array<Real<T>>& columns,
              Interpolation interpolation, Border border) {
  check_picture(picture.shape(), "warp");
  if (interpolation == Interpolation::nearest)
    return pixels_at(picture, astype<int>(floor(rows + 0.5)), astype<int>(floor(columns + 0.5)), border);
  const auto top = floor(rows);
  const auto left = floor(columns);
  const auto at = [&](int down, int across) {
    return astype<Real<T>>(pixels_at(picture, astype<int>(top) + down, astype<int>(left) + across, border));
  };
  const auto between = [&](const auto& from, const auto& to, const auto& share) {
    return from + (to - from) * per_pixel(share, picture.shape());
  };
  return saturate<T>(
      between(between(at(0, 0), at(0, 1), columns - left), between(at(1, 0), at(1, 1), columns - left), rows - top));
}

template <Pixel T>
Array<T> resize(const Array<T>& picture, const Shape& size, Interpolation interpolation) {
  const DeviceScope scope = working_on(picture, "resize");
  if (size.size() != 2 || size[0] < 1 || size[1] < 1)
    throw ShapeError("image::resize: " + to_string(size) + " is not a height and a width");
  const auto centres = [&](size_t axis) {
    return (arange<Real<T>>(size[axis]) + 0.5) * picture.shape()[axis] / size[axis] - 0.5;
  };
  return warp(picture, centres(0)(slice(), newaxis), centres(1), interpolation, Border::edge);
}

template <Pixel T>
Array<T> rotate(const Array<T>& picture, double degrees, Interpolation interpolation, Border border) {
  const DeviceScope scope = working_on(picture, "rotate");
  check_within(degrees, -1e9, 1e9, "rotate", "the angle");
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double middle_row = static_cast<double>(picture.shape()[0] - 1) / 2;
  const double middle_column = static_cast<double>(picture.shape()[1] - 1) / 2;
  const auto y = down_rows<Real<T>>(picture.shape()[0]) - middle_row;
  const auto x = arange<Real<T>>(picture.shape()[1]) - middle_column;
  return warp(picture, cosine * y + sine * x + middle_row, cosine * x - sine * y + middle_column, interpolation,
              border);
}

template <Pixel T>
Array<T> gaussian_noise(const Array<T>& picture, Generator& rng, double sigma) {
  const DeviceScope scope = working_on(picture, "gaussian_noise");
  return with_alpha_of(
      picture, saturate<T>(as_real(picture, "gaussian_noise") + rng.normal<Real<T>>(picture.shape(), 0, sigma)));
}

template <Pixel T>
Array<T> salt_and_pepper(const Array<T>& picture, Generator& rng, double share) {
  const Shape shape = picture.shape();
  const DeviceScope scope = working_on(picture, "salt_and_pepper");
  check_within(share, 0, 1, "salt_and_pepper", "the share");
  const auto lot = per_pixel(rng.uniform<float>({shape[0], shape[1]}), shape);
  return with_alpha_of(picture, where(lot < share / 2, full<T>({}, white<T>), where(lot < share, 0, picture)));
}

template <Pixel T>
Array<T> spread(const Array<T>& picture, Generator& rng, int reach) {
  const Shape shape = picture.shape();
  const DeviceScope scope = working_on(picture, "spread");
  check_within(reach, 0, 1 << 20, "spread", "the reach");
  const Places rows = down_rows<int>(shape[0]) + rng.integers<int>({shape[0], shape[1]}, -reach, reach + 1);
  const Places columns = arange<int>(shape[1]) + rng.integers<int>({shape[0], shape[1]}, -reach, reach + 1);
  return pixels_at(picture, rows, columns, Border::edge);
}

template <Pixel T>
Array<T> pick(const Array<T>& picture, Generator& rng, double share) {
  const DeviceScope scope = working_on(picture, "pick");
  check_within(share, 0, 1, "pick", "the share");
  const auto lot = per_pixel(rng.uniform<float>({picture.shape()[0], picture.shape()[1]}), picture.shape());
  return where(lot < share, spread(picture, rng, 1), picture);
}

#define SINTER_BUILD(T)                                                                                         \
  template Array<T> warp(const Array<T>&, const Array<Real<T>>&, const Array<Real<T>>&, Interpolation, Border); \
  template Array<T> resize(const Array<T>&, const Shape&, Interpolation);                                       \
  template Array<T> rotate(const Array<T>&, double, Interpolation, Border);                                     \
  template Array<T> gaussian_noise(const Array<T>&, Generator&, double);                                        \
  template Array<T> salt_and_pepper(const Array<T>&, Generator&, double);                                       \
  template Array<T> spread(const Array<T>&, Generator&, int);                                                   \
  template Array<T> pick(const Array<T>&, Generator&, double);
SINTER_FOR_EACH_PIXEL(SINTER_BUILD)
#undef SINTER_BUILD

}  // namespace sinter::image
