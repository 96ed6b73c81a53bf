#include "image/support.hpp"

namespace sinter::detail::pictures {
namespace {

std::array<Term, 3> three_channels(const Term& picture, std::string_view caller) {
  if (picture.rank() != 3 || picture.shape()[2] < 3 || picture.shape()[2] > 4)
    throw ShapeError(
        fmt::format("{}: the shape {} does not have three or four channels", caller, to_string(picture.shape())));
  return {picture.along(2, 0), picture.along(2, 1), picture.along(2, 2)};
}

/// Three new channels, and the old picture's alpha.
Term joined_channels(std::vector<Handle> channels, const Term& old) {
  if (has_alpha(old.shape())) channels.push_back(old.along(2, 3));
  return stack(channels, -1);
}

Term with_colours(const Term& picture, const Term& values) {
  return with_alpha_of(picture, saturated(values, picture.type()));
}

}  // namespace

Handle saturate(const Handle& values, DType type) {
  return is_inexact(type) ? astype(values, type) : Handle(saturated(values, type));
}

Handle convert(const Handle& picture, DType type) {
  const DType own = picture->op.type;
  if (own == type) return picture;
  const Term values = astype(picture, working_type_on(picture->context, promote(to_floating(own), to_floating(type))));
  return saturated(values * white_of(type) / white_of(own), type);
}

Handle gray(const Handle& picture) {
  const Term values = as_real(picture, "image::gray");
  if (values.rank() == 2) return picture;
  if (values.shape()[2] < 3) return Term(picture).along(2, 0);
  const auto [red, green, blue] = three_channels(values, "image::gray");
  return saturated(0.2125 * red + 0.7154 * green + 0.0721 * blue, picture->op.type);
}

Handle rgb_to_hsv(const Handle& picture) {
  const Term fractions = convert(picture, real_type_of(picture));
  const auto [red, green, blue] = three_channels(fractions, "image::rgb_to_hsv");
  const Term value = maximum(maximum(red, green), blue);
  const Term range = value - minimum(minimum(red, green), blue);
  const Term sixths = choose(blue == value, 4 + (red - green) / range,
                             choose(green == value, 2 + (blue - red) / range, (green - blue) / range));
  const Term hue = choose(sixths < 0, sixths + 6, sixths) / 6;
  return as_real_result(
      joined_channels({choose(range == 0, 0, hue), choose(range == 0, 0, range / value), value}, fractions), picture);
}

Handle hsv_to_rgb(const Handle& picture) {
  const std::array<Term, 3> hsv = three_channels(picture, "image::hsv_to_rgb");
  const auto channel = [&](int phase) {
    const Term turned = 6 * hsv[0] + phase;
    const Term sixths = turned - 6 * floor(turned / 6);
    return hsv[2] * (1 - hsv[1] * minimum(maximum(minimum(sixths, 4 - sixths), 0), 1));
  };
  return joined_channels({channel(5), channel(3), channel(1)}, picture);
}

Handle gamma(const Handle& picture, double exponent) {
  check_within(exponent, 0, 1e6, "image::gamma", "the exponent");
  const double white = white_of(picture->op.type);
  const Term fractions = as_real(picture, "image::gamma") / white;
  std::array<Operand, 2> operands{Handle(fractions), Scalar(exponent)};
  return with_colours(picture, Term(apply(Opcode::pow, fractions.type(), operands)) * white);
}

Handle brightness(const Handle& picture, double added) {
  return with_colours(picture, as_real(picture, "image::brightness") + added);
}

Handle contrast(const Handle& picture, double factor) {
  const double middle = white_of(picture->op.type) / 2;
  return with_colours(picture, (as_real(picture, "image::contrast") - middle) * factor + middle);
}

Handle blend(const Handle& first, const Handle& second, double share) {
  return saturated(as_real(first, "image::blend") * (1 - share) + as_real(second, "image::blend") * share,
                   first->op.type);
}

}  // namespace sinter::detail::pictures
