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

/// Coordinates as a pixel and the share of the way to the next. One float would lose the share in a large picture.
template <class F>
struct Coordinates {
  explicit Coordinates(const Array<F>& reals) : whole(astype<int>(floor(reals))), share(reals - floor(reals)) {}

  template <class I>
  Coordinates(const Array<I>& numerators, std::int64_t denominator)
      : whole(astype<int>(floor_divide(numerators, denominator))),
        share(astype<F>(numerators % denominator) / denominator),
        is_nearer_next(numerators % denominator >= (denominator + 1) / 2) {}

  Places whole;
  Array<F> share;
  Array<bool> is_nearer_next = share >= 0.5;
};

template <Pixel T>
Array<T> sample(const Array<T>& picture, const Coordinates<Real<T>>& rows, const Coordinates<Real<T>>& columns,
                Interpolation interpolation, Border border) {
  if (interpolation == Interpolation::nearest)
    return pixels_at(picture, rows.whole + rows.is_nearer_next, columns.whole + columns.is_nearer_next, border);
  const auto at = [&](int down, int across) {
    return astype<Real<T>>(pixels_at(picture, rows.whole + down, columns.whole + across, border));
  };
  const auto between = [&](const auto& from, const auto& to, const Coordinates<Real<T>>& place) {
    const auto share = per_pixel(place.share, picture.shape());
    const auto mixed = from + (to - from) * share;
    // A neighbour with no weight must not spread its NaN.
    return std::is_integral_v<T> ? mixed : where(share == 0, from, mixed);
  };
  return saturate<T>(between(between(at(0, 0), at(0, 1), columns), between(at(1, 0), at(1, 1), columns), rows));
}

/// Where the centres of `count` pixels lie among `old_count`, along an axis of the given shape.
template <class F>
Coordinates<F> centres(std::int64_t count, std::int64_t old_count, const Shape& shape) {
  const auto in = [&]<class I>(const Array<I>& numbers) {
    return Coordinates<F>(reshape((2 * numbers + 1) * old_count - count, shape), 2 * count);
  };
  // Dividing in 32 bits is several times as fast.
  return 2 * count * old_count <= INT32_MAX ? in(arange<int>(count)) : in(arange<std::int64_t>(count));
}

/// `down * y + across * x + middle`, where y and x count from the picture's centre.
template <class F>
Coordinates<F> turned(const Shape& shape, double down, double across, double middle) {
  if constexpr (std::is_same_v<F, double>) {
    const auto from_centre = [&](size_t axis) { return arange<F>(shape[axis]) - static_cast<F>(shape[axis] - 1) / 2; };
    return Coordinates<F>(down * from_centre(0)(slice(), newaxis) + across * from_centre(1) + middle);
  } else {
    // In fixed point, which needs no doubles on the device.
    constexpr int fraction_bits = 30;
    const auto fixed = [](double value) { return std::llround(std::ldexp(value, fraction_bits)); };
    const auto part = [&](size_t axis, double slope) {
      return (2 * arange<std::int64_t>(shape[axis]) - (shape[axis] - 1)) * fixed(slope / 2);
    };
    const auto total = part(0, down)(slice(), newaxis) + part(1, across) + fixed(middle);
    Coordinates<F> place(astype<F>(astype<int>(total) & ((1 << fraction_bits) - 1)) * std::ldexp(1, -fraction_bits));
    place.whole += astype<int>(total >> fraction_bits);
    return place;
  }
}

}  // namespace

template <Pixel T>
Array<T> warp(const Array<T>& picture, const Array<Real<T>>& rows, const Array<Real<T>>& columns,
              Interpolation interpolation, Border border) {
  check_picture(picture.shape(), "warp");
  return sample(picture, Coordinates(rows), Coordinates(columns), interpolation, border);
}

template <Pixel T>
Array<T> resize(const Array<T>& picture, const Shape& size, Interpolation interpolation) {
  const DeviceScope scope = working_on(picture, "resize");
  if (size.size() != 2 || size[0] < 1 || size[1] < 1 || std::max(size[0], size[1]) > INT32_MAX)
    throw ShapeError("image::resize: " + to_string(size) + " is not a height and a width from 1 to 2^31 - 1");
  return sample(picture, centres<Real<T>>(size[0], picture.shape()[0], {-1, 1}),
                centres<Real<T>>(size[1], picture.shape()[1], {-1}), interpolation, Border::edge);
}

template <Pixel T>
Array<T> rotate(const Array<T>& picture, double degrees, Interpolation interpolation, Border border) {
  const DeviceScope scope = working_on(picture, "rotate");
  check_within(degrees, -1e9, 1e9, "rotate", "the angle");
  const Shape shape = picture.shape();
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const auto middle = [&](size_t axis) { return static_cast<double>(shape[axis] - 1) / 2; };
  return sample(picture, turned<Real<T>>(shape, cosine, sine, middle(0)),
                turned<Real<T>>(shape, -sine, cosine, middle(1)), interpolation, border);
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
