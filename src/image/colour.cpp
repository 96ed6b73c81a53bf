#include "sinter/image/colour.hpp"

#include "image/support.hpp"

namespace sinter::image {
namespace {

template <class F>
std::array<Array<F>, 3> three_channels(const Array<F>& picture, std::string_view caller) {
  if (picture.ndim() != 3 || picture.shape()[2] < 3 || picture.shape()[2] > 4)
    throw ShapeError(fmt::format("image::{}: the shape {} does not have three or four channels", caller,
                                 to_string(picture.shape())));
  return {picture(ellipsis, 0), picture(ellipsis, 1), picture(ellipsis, 2)};
}

/// Three new channels, and the old picture's alpha.
template <class F>
Array<F> joined_channels(std::vector<Array<F>> channels, const Array<F>& old) {
  if (has_alpha(old.shape())) channels.push_back(old(ellipsis, 3));
  return stack(std::move(channels), -1);
}

}  // namespace

template <Pixel T>
Array<T> gray(const Array<T>& picture) {
  const auto values = as_real(picture, "gray");
  if (picture.ndim() == 2 || picture.shape()[2] < 3) return picture.ndim() == 2 ? picture : picture(ellipsis, 0);
  const auto [red, green, blue] = three_channels(values, "gray");
  return saturate<T>(0.2125 * red + 0.7154 * green + 0.0721 * blue);
}

template <Pixel T>
Array<Real<T>> rgb_to_hsv(const Array<T>& picture) {
  const auto fractions = convert<Real<T>>(picture);
  const auto [red, green, blue] = three_channels(fractions, "rgb_to_hsv");
  const auto value = maximum(maximum(red, green), blue);
  const auto range = value - minimum(minimum(red, green), blue);
  const auto sixths = where(blue == value, 4 + (red - green) / range,
                            where(green == value, 2 + (blue - red) / range, (green - blue) / range));
  const auto hue = where(sixths < 0, sixths + 6, sixths) / 6;
  return joined_channels({where(range == 0, 0, hue), where(range == 0, 0, range / value), value}, fractions);
}

template <std::floating_point T>
Array<T> hsv_to_rgb(const Array<T>& picture) {
  const std::array<Array<T>, 3> hsv = three_channels(picture, "hsv_to_rgb");
  const auto channel = [&](int phase) {
    const auto turned = 6 * hsv[0] + phase;
    const auto sixths = turned - 6 * floor(turned / 6);
    return hsv[2] * (1 - hsv[1] * clip(minimum(sixths, 4 - sixths), 0, 1));
  };
  return joined_channels({channel(5), channel(3), channel(1)}, picture);
}

template <Pixel T>
Array<T> gamma(const Array<T>& picture, double exponent) {
  check_within(exponent, 0, 1e6, "gamma", "the exponent");
  return with_alpha_of(picture, saturate<T>(pow(as_real(picture, "gamma") / white<T>, exponent) * white<T>));
}

template <Pixel T>
Array<T> brightness(const Array<T>& picture, double added) {
  return with_alpha_of(picture, saturate<T>(as_real(picture, "brightness") + added));
}

template <Pixel T>
Array<T> contrast(const Array<T>& picture, double factor) {
  return with_alpha_of(picture, saturate<T>((as_real(picture, "contrast") - white<T> / 2) * factor + white<T> / 2));
}

template <Pixel T>
Array<T> blend(const Array<T>& first, const Array<T>& second, double share) {
  return saturate<T>(as_real(first, "blend") * (1 - share) + as_real(second, "blend") * share);
}

#define SINTER_BUILD(T)                                  \
  template Array<T> gray(const Array<T>&);               \
  template Array<Real<T>> rgb_to_hsv(const Array<T>&);   \
  template Array<T> gamma(const Array<T>&, double);      \
  template Array<T> brightness(const Array<T>&, double); \
  template Array<T> contrast(const Array<T>&, double);   \
  template Array<T> blend(const Array<T>&, const Array<T>&, double);
SINTER_FOR_EACH_PIXEL(SINTER_BUILD)
#undef SINTER_BUILD
template Array<float> hsv_to_rgb(const Array<float>&);
template Array<double> hsv_to_rgb(const Array<double>&);

}  // namespace sinter::image
