// The filters of `ndimage`, for each channel alone, computed in floats and rounded.

#include <cmath>

#include "image/support.hpp"
#include "ndimage/linear.hpp"

namespace sinter::detail::pictures {
namespace {

using ndimage::max_window_size;
using ndimage::Morphing;

Shape square_of(const Term& picture, int size, int64_t most, std::string_view caller) {
  check_picture(picture.shape(), caller);
  check_within(size, 1, static_cast<double>(most), caller, "the size");
  return picture.rank() == 2 ? Shape{size, size} : Shape{size, size, 1};
}

Term blurred(const Term& values, double sigma, Border border, std::string_view caller) {
  check_within(sigma, 0, max_window_size / 8.0, caller, "sigma");
  return ndimage::gaussian_filter(values, for_sides(values, sigma, sigma, 0), 0, {border}, 4);
}

Term slope_along(const Term& picture, int axis, int middle, Border border, std::string_view caller) {
  const Term values = as_real(picture, caller);
  check_within(axis, 0, 1, caller, "the axis");
  std::vector<ndimage::Weights> weights(values.rank());
  weights[static_cast<size_t>(axis)] = {-1, 0, 1};
  weights[static_cast<size_t>(1 - axis)] = {1, 1.0 * middle, 1};
  return ndimage::correlate_each_axis(values, weights, {border});
}

Term steepness(const Term& picture, int middle, Border border, std::string_view caller) {
  const Term down = slope_along(picture, 0, middle, border, caller);
  const Term across = slope_along(picture, 1, middle, border, caller);
  return saturated(sqrt(down * down + across * across), picture.type());
}

Handle morphed(Morphing how, const Handle& picture, int size, Border border, std::string_view caller) {
  return ndimage::grey_morphology(how, picture, square_of(picture, size, max_window_size, caller), {border});
}

}  // namespace

Handle convolve(const Handle& picture, const Handle& weights, Border border) {
  const Term values = as_real(picture, "image::convolve");
  if (shape_of(weights).size() != 2 || size_of(weights) == 0)
    throw ShapeError("image::convolve: the weights' shape " + to_string(shape_of(weights)) +
                     " is not that of a matrix");
  return saturated(ndimage::correlate(values, per_pixel(weights, values), {border}, true), picture->op.type);
}

Handle convolve_separable(const Handle& picture, const Handle& down, const Handle& across, Border border) {
  if (shape_of(down).size() != 1 || shape_of(across).size() != 1 || size_of(down) == 0 || size_of(across) == 0) {
    throw ShapeError(fmt::format("image::convolve_separable: the weights' shapes {} and {} are not those of vectors",
                                 to_string(shape_of(down)), to_string(shape_of(across))));
  }
  const Handle columns = ndimage::correlate1d(as_real(picture, "image::convolve_separable"), down, 0, {border}, true);
  return saturated(ndimage::correlate1d(columns, across, 1, {border}, true), picture->op.type);
}

Handle box(const Handle& picture, int size, Border border) {
  const Shape square = square_of(picture, size, max_window_size, "image::box");
  return saturated(ndimage::uniform_filter(as_real(picture, "image::box"), square, {border}), picture->op.type);
}

Handle gaussian(const Handle& picture, double sigma, Border border) {
  return saturated(blurred(as_real(picture, "image::gaussian"), sigma, border, "image::gaussian"), picture->op.type);
}

Handle difference_of_gaussians(const Handle& picture, double narrow, double wide, Border border) {
  constexpr const char* caller = "image::difference_of_gaussians";
  const Term values = as_real(picture, caller);
  return as_real_result(blurred(values, narrow, border, caller) - blurred(values, wide, border, caller), picture);
}

Handle unsharp_mask(const Handle& picture, double sigma, double amount, Border border) {
  const Term values = as_real(picture, "image::unsharp_mask");
  return saturated(values + amount * (values - blurred(values, sigma, border, "image::unsharp_mask")),
                   picture->op.type);
}

Handle median(const Handle& picture, int size, Border border) {
  return ndimage::percentile_filter(picture, 50, square_of(picture, size, 1000, "image::median"), {border});
}

Handle bilateral(const Handle& picture, double sigma_space, double sigma_colour, Border border) {
  constexpr const char* caller = "image::bilateral";
  const Term values = as_real(picture, caller);
  check_within(sigma_space, 1e-3, 1000, caller, "sigma_space");
  check_within(sigma_colour, 1e-15, 1e15, caller, "sigma_colour");
  if (values.size() == 0) return picture;
  const int64_t height = values.shape()[0], width = values.shape()[1];
  const Term planes = values.reshaped({height, width, -1}).moved(2, 0);
  const auto radius = static_cast<int64_t>(std::ceil(3 * sigma_space));
  const int64_t side = 2 * radius + 1, channels = planes.shape()[0];
  const int lanes = ndimage::lanes_for(values, width);
  const auto scale = [&](double sigma) { return ndimage::as_size(values.type(), 0.5 / (sigma * sigma)); };
  const Term smooth =
      run({"bilateral",
           values.type(),
           lanes,
           height * ceil_div(width, lanes),
           side * side * (20 + 8 * channels),
           {height, width, radius, scale(sigma_space), scale(sigma_colour)},
           {channels}},
          values.type(), planes.shape(), {padded(planes, ndimage::Footprint({1, side, side}, 0, caller), {border})});
  return saturated(smooth.moved(0, 2).reshaped(values.shape()), picture->op.type);
}

Handle emboss(const Handle& picture, Border border) {
  const DType type = as_real(picture, "image::emboss").type();
  return convolve(picture, upload_reals(device_of(picture), type, {-2, -1, 0, -1, 1, 1, 0, 1, 2}, {3, 3}), border);
}

Handle sobel(const Handle& picture, Border border) { return steepness(picture, 2, border, "image::sobel"); }

Handle sobel(const Handle& picture, int axis, Border border) {
  return as_real_result(slope_along(picture, axis, 2, border, "image::sobel"), picture);
}

Handle prewitt(const Handle& picture, Border border) { return steepness(picture, 1, border, "image::prewitt"); }

Handle prewitt(const Handle& picture, int axis, Border border) {
  return as_real_result(slope_along(picture, axis, 1, border, "image::prewitt"), picture);
}

Handle laplacian(const Handle& picture, Border border) {
  return as_real_result(ndimage::second_differences(as_real(picture, "image::laplacian"), 2, {border}), picture);
}

Handle erode(const Handle& picture, int size, Border border) {
  return morphed(Morphing::erosion, picture, size, border, "image::erode");
}
Handle dilate(const Handle& picture, int size, Border border) {
  return morphed(Morphing::dilation, picture, size, border, "image::dilate");
}
Handle open(const Handle& picture, int size, Border border) {
  return morphed(Morphing::opening, picture, size, border, "image::open");
}
Handle close(const Handle& picture, int size, Border border) {
  return morphed(Morphing::closing, picture, size, border, "image::close");
}

Handle boundary(const Handle& picture, int size, Border border) {
  const Term whole = picture, inner = erode(picture, size, border);
  return whole.type() == DType::boolean ? whole != inner : whole - inner;
}

}  // namespace sinter::detail::pictures
