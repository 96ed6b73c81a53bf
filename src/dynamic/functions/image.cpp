#include "dynamic/table.hpp"

#ifdef SINTER_HAS_PICTURES

#include <fmt/core.h>

#include "base/types.hpp"
#include "dynamic/failure.hpp"
#include "sinter/image.hpp"

namespace sinter::detail::dynamic {

template <>
inline constexpr std::string_view choices<Interpolation> = "nearest linear";

namespace {

constexpr bool is_pixel(DType type) { return type == DType::u8 || type == DType::u16 || is_float(type); }
constexpr bool is_pixel_or_mask(DType type) { return is_pixel(type) || type == DType::boolean; }
constexpr bool is_stored_pixel(DType type) { return type == DType::u8 || type == DType::u16; }
using Picture = ArrayOf<is_pixel>;
using PictureOrMask = ArrayOf<is_pixel_or_mask>;

/// The library has a filter for each type of pixel, and this finds the one.
template <bool (*allows)(DType), class Filter>
Handle filtered(const ArrayOf<allows>& picture, const Filter& filter) {
  if constexpr (allows(DType::boolean)) {
    if (type_of(picture) == DType::boolean) return share(filter(wrap<bool>(picture)));
  }
  if constexpr (allows(DType::u8)) {
    if (type_of(picture) == DType::u8) return share(filter(wrap<std::uint8_t>(picture)));
    if (type_of(picture) == DType::u16) return share(filter(wrap<std::uint16_t>(picture)));
  }
  return type_of(picture) == DType::f32 ? share(filter(wrap<float>(picture))) : share(filter(wrap<double>(picture)));
}

/// In the type that the picture is computed in.
template <class T>
Array<image::Real<T>> reals_for(const Array<T>& /*picture*/, const Handle& array) {
  return wrap<image::Real<T>>(astype(array, dtype_of<image::Real<T>>));
}

template <class T>
Array<T> same_type_as(const Array<T>& /*picture*/, const Handle& other) {
  if (type_of(other) != dtype_of<T>) throw TypeError("image.blend: the pictures must have one type");
  return wrap<T>(other);
}

Handle in_pixel_type(Picture x, DType type) {
  if (!is_pixel(type)) throw TypeError(fmt::format("image.convert: {} is no type of pixel", name_of(type)));
  return filtered(Picture{full(type, {}, 0)}, [&]<class T>(const Array<T>& /*wanted*/) {
    return wrap<T>(filtered(x, [](const auto& p) { return image::convert<T>(p); }));
  });
}

void written(const std::string& path, ArrayOf<is_stored_pixel> x) {
  type_of(x) == DType::u8 ? image::write(path, wrap<std::uint8_t>(x)) : image::write16(path, wrap<std::uint16_t>(x));
}

}  // namespace

// The body of a row whose first parameter is `x`.
#define SINTER_FILTER(...)                                                 \
  {                                                                        \
    return filtered(x, [&](const auto& p) { return image::__VA_ARGS__; }); \
  }

Functions image_functions() {
  using Path = const std::string&;
  using Axis = std::optional<int>;
  return {
      {"image.read(file, *, device=None)", "A PNG or JPEG file as bytes: (height, width), or with channels last.",
       +[](Path path) { return share(image::read(path)); }},
      {"image.read16(file, *, device=None)", "As `read`, scaled to 16 bits.",
       +[](Path path) { return share(image::read16(path)); }},
      {"image.write(file, x)", "Writes JPEG if the name says so, and else PNG. It takes uint8, or uint16 for PNG.",
       written},
      {"image.write_jpeg(file, x, quality=90)", "Writes a JPEG file.",
       +[](Path path, ArrayOf<is_stored_pixel> x, int quality) {
         if (type_of(x) != DType::u8) throw TypeError("image.write_jpeg: JPEG has 8 bits a sample");
         image::write_jpeg(path, wrap<std::uint8_t>(x), quality);
       }},
      {"image.pixel_limit()", "A file that claims more pixels is refused.", image::pixel_limit},
      {"image.set_pixel_limit(pixels)", "Changes that limit, for all threads.", image::set_pixel_limit},
      {"image.convert(x, dtype)", "The same picture in another type, with white as white.", in_pixel_type},

      {"image.gray(x)", "The luminance.", +[](Picture x) SINTER_FILTER(gray(p))},
      {"image.rgb_to_hsv(x)", "Hue, saturation and value, from 0 to 1.", +[](Picture x) SINTER_FILTER(rgb_to_hsv(p))},
      {"image.hsv_to_rgb(x)", "The inverse of `rgb_to_hsv`.", +[](FloatArray x) SINTER_FILTER(hsv_to_rgb(p))},
      {"image.gamma(x, exponent)", "Raises each fraction of white to a power.",
       +[](Picture x, double exponent) SINTER_FILTER(gamma(p, exponent))},
      {"image.brightness(x, added)", "Adds to each colour.",
       +[](Picture x, double added) SINTER_FILTER(brightness(p, added))},
      {"image.contrast(x, factor)", "Scales each distance from middle gray.",
       +[](Picture x, double factor) SINTER_FILTER(contrast(p, factor))},
      {"image.blend(x, other, share)", "From `x` at a share of 0 to `other` at 1.",
       +[](Picture x, Picture other, double share) SINTER_FILTER(blend(p, same_type_as(p, other), share))},
      {"image.histogram(x, bins=256)", "Counts in equal bins from black to white.",
       +[](Picture x, int bins) SINTER_FILTER(histogram(p, bins))},
      {"image.equalize(x)", "Spreads the tones evenly.", +[](Picture x) SINTER_FILTER(equalize(p))},
      {"image.otsu_threshold(x)", "The level that best separates two classes.",
       +[](Picture x) SINTER_FILTER(otsu_threshold(p))},
      {"image.iterative_threshold(x)", "The least level that lies halfway between the means of its two classes.",
       +[](Picture x) SINTER_FILTER(iterative_threshold(p))},
      {"image.threshold(x, level)", "White above the level, and black elsewhere.",
       +[](Picture x, Argument level) {
         const Handle above = to_array(call("greater", {x.array, level.value}));
         return filtered(
             x, [&]<class T>(const Array<T>& p) { return where(wrap<bool>(above), full_like(p, image::white<T>), 0); });
       }},
      {"image.adaptive_threshold(x, size, offset=0.0, border='symmetric')",
       "The level is the mean of a square round each pixel, less `offset`.",
       +[](Picture x, int size, double offset, Border border)
           SINTER_FILTER(adaptive_threshold(p, size, offset, border))},

      {"image.convolve(x, weights, border='symmetric')", "Convolves each channel with a matrix.",
       +[](Picture x, RealArray weights, Border border) SINTER_FILTER(convolve(p, reals_for(p, weights), border))},
      {"image.convolve_separable(x, down, across, border='symmetric')", "Convolves the columns, and the rows.",
       +[](Picture x, RealArray down, RealArray across, Border border)
           SINTER_FILTER(convolve_separable(p, reals_for(p, down), reals_for(p, across), border))},
      {"image.box(x, size, border='symmetric')", "The mean of a square.",
       +[](Picture x, int size, Border border) SINTER_FILTER(box(p, size, border))},
      {"image.gaussian(x, sigma, border='symmetric')", "A Gaussian blur.",
       +[](Picture x, double sigma, Border border) SINTER_FILTER(gaussian(p, sigma, border))},
      {"image.difference_of_gaussians(x, narrow, wide, border='symmetric')", "A narrow blur less a wide one.",
       +[](Picture x, double narrow, double wide, Border border)
           SINTER_FILTER(difference_of_gaussians(p, narrow, wide, border))},
      {"image.unsharp_mask(x, sigma, amount=1.0, border='symmetric')", "Adds what a Gaussian would take away.",
       +[](Picture x, double sigma, double amount, Border border)
           SINTER_FILTER(unsharp_mask(p, sigma, amount, border))},
      {"image.median(x, size, border='symmetric')", "The median of a square.",
       +[](Picture x, int size, Border border) SINTER_FILTER(median(p, size, border))},
      {"image.bilateral(x, sigma_space, sigma_colour, border='symmetric')",
       "A blur that gives less weight to other colours.",
       +[](Picture x, double space, double colour, Border border) SINTER_FILTER(bilateral(p, space, colour, border))},
      {"image.emboss(x, border='symmetric')", "A relief.",
       +[](Picture x, Border border) SINTER_FILTER(emboss(p, border))},
      {"image.sobel(x, axis=None, border='symmetric')", "The size of the gradient, or the slope along an axis.",
       +[](Picture x, Axis axis, Border border) {
         if (axis) SINTER_FILTER(sobel(p, *axis, border))
         SINTER_FILTER(sobel(p, border))
       }},
      {"image.prewitt(x, axis=None, border='symmetric')", "As `sobel`, with equal weights.",
       +[](Picture x, Axis axis, Border border) {
         if (axis) SINTER_FILTER(prewitt(p, *axis, border))
         SINTER_FILTER(prewitt(p, border))
       }},
      {"image.laplacian(x, border='symmetric')", "The sum of the second differences.",
       +[](Picture x, Border border) SINTER_FILTER(laplacian(p, border))},
      {"image.erode(x, size=3, border='symmetric')", "The least value of a square.",
       +[](PictureOrMask x, int size, Border border) SINTER_FILTER(erode(p, size, border))},
      {"image.dilate(x, size=3, border='symmetric')", "The largest value of a square.",
       +[](PictureOrMask x, int size, Border border) SINTER_FILTER(dilate(p, size, border))},
      {"image.open(x, size=3, border='symmetric')", "`erode`, and then `dilate`.",
       +[](PictureOrMask x, int size, Border border) SINTER_FILTER(open(p, size, border))},
      {"image.close(x, size=3, border='symmetric')", "`dilate`, and then `erode`.",
       +[](PictureOrMask x, int size, Border border) SINTER_FILTER(close(p, size, border))},
      {"image.boundary(x, size=3, border='symmetric')", "What `erode` takes away.",
       +[](PictureOrMask x, int size, Border border) SINTER_FILTER(boundary(p, size, border))},

      {"image.warp(x, rows, columns, interpolation='linear', border='constant')", "The picture at coordinates.",
       +[](Picture x, RealArray rows, RealArray columns, Interpolation how, Border border)
           SINTER_FILTER(warp(p, reals_for(p, rows), reals_for(p, columns), how, border))},
      {"image.resize(x, size, interpolation='linear')", "To (height, width). It does not blur first.",
       +[](Picture x, const Shape& size, Interpolation how) SINTER_FILTER(resize(p, size, how))},
      {"image.rotate(x, degrees, interpolation='linear', border='constant')", "Anticlockwise, within the same frame.",
       +[](Picture x, double degrees, Interpolation how, Border border) SINTER_FILTER(rotate(p, degrees, how, border))},
      {"image.gaussian_noise(x, rng, sigma)", "Adds normal noise.",
       +[](Picture x, Generator * rng, double sigma) SINTER_FILTER(gaussian_noise(p, *rng, sigma))},
      {"image.salt_and_pepper(x, rng, share)", "Makes a share of the pixels white or black.",
       +[](Picture x, Generator * rng, double share) SINTER_FILTER(salt_and_pepper(p, *rng, share))},
      {"image.spread(x, rng, reach)", "Replaces each pixel with any one within reach.",
       +[](Picture x, Generator * rng, int reach) SINTER_FILTER(spread(p, *rng, reach))},
      {"image.pick(x, rng, share)", "Replaces a share of the pixels with one of the nine around them.",
       +[](Picture x, Generator * rng, double share) SINTER_FILTER(pick(p, *rng, share))},
  };
}

#undef SINTER_FILTER

}  // namespace sinter::detail::dynamic

#else

sinter::detail::dynamic::Functions sinter::detail::dynamic::image_functions() { return {}; }

#endif
