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

constexpr bool is_pixel(DType type) { return is_real(type) && type != DType::f16; }
using Picture = ArrayOf<is_pixel>;
using FileName = const std::string&;
using Page = std::optional<int64_t>;
using Level = std::optional<double>;

Value described(FileName path) {
  const image::FileInfo info = image::inspect(path);
  return List{info.format, info.shape, info.dtype, info.pages, info.channels, int64_t{info.bits}};
}

Handle peaks(Picture x, int64_t min_distance, Level absolute, Level relative, Argument exclude_border,
             std::optional<int64_t> count) {
  const Literal* flag = exclude_border.value.get<Literal>();
  const bool is_flag = flag != nullptr && flag->type == DType::boolean;
  const int64_t margin = !is_flag ? as<int64_t>(exclude_border) : as<bool>(exclude_border) ? min_distance : 0;
  return pictures::peak_local_max(x, min_distance, {absolute, relative, margin, count});
}

}  // namespace

Functions image_functions() {
  using Axis = std::optional<int>;
  return {
      {"image.read(file, page=None, *, device=None)",
       "A PNG, JPEG or TIFF file as bytes: (height, width), with any pages first and any channels last.",
       +[](FileName path, Page page) { return pictures::read(DType::u8, path, page); }},
      {"image.read16(file, page=None, *, device=None)", "As `read`, scaled to 16 bits.",
       +[](FileName path, Page page) { return pictures::read(DType::u16, path, page); }},
      {"image.read_as(file, dtype=None, page=None, *, device=None)",
       "The values as they are stored: not scaled, and not turned.",
       +[](FileName path, std::optional<DType> type, Page page) { return pictures::read_as(type, path, page); }},
      {"image.inspect(file) -> format shape dtype pages channels bits",
       "What `read_as` would give. It decodes nothing.", described},
      {"image.write(file, x)", "Writes JPEG or TIFF if the name says so, and else PNG.",
       +[](FileName path, RealArray x) { pictures::write(path, x); }},
      {"image.write_stack(file, x)", "Writes TIFF, with a page for each index of the first axis.",
       +[](FileName path, RealArray x) { pictures::write_stack(path, x); }},
      {"image.write_jpeg(file, x, quality=90)", "Writes a JPEG file.",
       +[](FileName path, Picture x, int quality) {
         if (type_of(x) != DType::u8) throw TypeError("image.write_jpeg: JPEG has 8 bits a sample");
         image::write_jpeg(path, wrap<std::uint8_t>(x), quality);
       }},
      {"image.pixel_limit()", "A file that claims more pixels is refused.", image::pixel_limit},
      {"image.set_pixel_limit(pixels)", "Changes that limit, for all threads.", image::set_pixel_limit},
      {"image.convert(x, dtype)", "The same picture in another type, with white as white.",
       +[](Picture x, DType type) {
         if (!is_pixel(type)) throw TypeError(fmt::format("image.convert: {} is no type of pixel", name_of(type)));
         return pictures::convert(x, type);
       }},
      {"image.colorize(x, low=None, high=None)", "A field as RGB, in the colour map viridis.",
       +[](RealArray x, Level low, Level high) { return pictures::colorize(x, low, high); }},
      {"image.label_colours(labels)", "Black for 0, and a colour of its own for each other label.",
       +[](WholeArray labels) { return pictures::label_colours(labels); }},

      {"image.gray(x)", "The luminance.", +[](Picture x) { return pictures::gray(x); }},
      {"image.rgb_to_hsv(x)", "Hue, saturation and value, from 0 to 1.",
       +[](Picture x) { return pictures::rgb_to_hsv(x); }},
      {"image.hsv_to_rgb(x)", "The inverse of `rgb_to_hsv`.", +[](FloatArray x) { return pictures::hsv_to_rgb(x); }},
      {"image.gamma(x, exponent)", "Raises each fraction of white to a power.",
       +[](Picture x, double exponent) { return pictures::gamma(x, exponent); }},
      {"image.brightness(x, added)", "Adds to each colour.",
       +[](Picture x, double added) { return pictures::brightness(x, added); }},
      {"image.contrast(x, factor)", "Scales each distance from middle gray.",
       +[](Picture x, double factor) { return pictures::contrast(x, factor); }},
      {"image.blend(x, other, share)", "From `x` at a share of 0 to `other` at 1.",
       +[](Picture x, Picture other, double share) {
         if (type_of(other) != type_of(x)) throw TypeError("image.blend: the pictures must have one type");
         return pictures::blend(x, other, share);
       }},
      {"image.histogram(x, bins=256)", "Counts in equal bins from black to white.",
       +[](Picture x, int bins) { return pictures::histogram(x, bins); }},
      {"image.equalize(x)", "Spreads the tones evenly.", +[](Picture x) { return pictures::equalize(x); }},
      {"image.otsu_threshold(x)", "The level that best separates two classes.",
       +[](Picture x) { return pictures::otsu_threshold(x); }},
      {"image.iterative_threshold(x)", "The least level that lies halfway between the means of its two classes.",
       +[](Picture x) { return pictures::iterative_threshold(x); }},
      {"image.threshold(x, level)", "White above the level, and black elsewhere.",
       +[](Picture x, Argument level) {
         return pictures::convert(to_array(call("greater", {x.array, level.value})), type_of(x));
       }},
      {"image.adaptive_threshold(x, size, offset=0.0, border='symmetric')",
       "The level is the mean of a square round each pixel, less `offset`.",
       +[](Picture x, int size, double offset, Border border) {
         return pictures::adaptive_threshold(x, size, offset, border);
       }},

      {"image.convolve(x, weights, border='symmetric')", "Convolves each channel with a matrix.",
       +[](Picture x, RealArray weights, Border border) { return pictures::convolve(x, weights, border); }},
      {"image.convolve_separable(x, down, across, border='symmetric')", "Convolves the columns, and the rows.",
       +[](Picture x, RealArray down, RealArray across, Border border) {
         return pictures::convolve_separable(x, down, across, border);
       }},
      {"image.box(x, size, border='symmetric')", "The mean of a square.",
       +[](Picture x, int size, Border border) { return pictures::box(x, size, border); }},
      {"image.gaussian(x, sigma, border='symmetric')", "A Gaussian blur.",
       +[](Picture x, double sigma, Border border) { return pictures::gaussian(x, sigma, border); }},
      {"image.difference_of_gaussians(x, narrow, wide, border='symmetric')", "A narrow blur less a wide one.",
       +[](Picture x, double narrow, double wide, Border border) {
         return pictures::difference_of_gaussians(x, narrow, wide, border);
       }},
      {"image.unsharp_mask(x, sigma, amount=1.0, border='symmetric')", "Adds what a Gaussian would take away.",
       +[](Picture x, double sigma, double amount, Border border) {
         return pictures::unsharp_mask(x, sigma, amount, border);
       }},
      {"image.median(x, size, border='symmetric')", "The median of a square.",
       +[](Picture x, int size, Border border) { return pictures::median(x, size, border); }},
      {"image.bilateral(x, sigma_space, sigma_colour, border='symmetric')",
       "A blur that gives less weight to other colours.",
       +[](Picture x, double space, double colour, Border border) {
         return pictures::bilateral(x, space, colour, border);
       }},
      {"image.emboss(x, border='symmetric')", "A relief.",
       +[](Picture x, Border border) { return pictures::emboss(x, border); }},
      {"image.sobel(x, axis=None, border='symmetric')", "The size of the gradient, or the slope along an axis.",
       +[](Picture x, Axis axis, Border border) {
         return axis ? pictures::sobel(x, *axis, border) : pictures::sobel(x, border);
       }},
      {"image.prewitt(x, axis=None, border='symmetric')", "As `sobel`, with equal weights.",
       +[](Picture x, Axis axis, Border border) {
         return axis ? pictures::prewitt(x, *axis, border) : pictures::prewitt(x, border);
       }},
      {"image.laplacian(x, border='symmetric')", "The sum of the second differences.",
       +[](Picture x, Border border) { return pictures::laplacian(x, border); }},
      {"image.erode(x, size=3, border='symmetric')", "The least value of a square.",
       +[](Picture x, int size, Border border) { return pictures::erode(x, size, border); }},
      {"image.dilate(x, size=3, border='symmetric')", "The largest value of a square.",
       +[](Picture x, int size, Border border) { return pictures::dilate(x, size, border); }},
      {"image.open(x, size=3, border='symmetric')", "`erode`, and then `dilate`.",
       +[](Picture x, int size, Border border) { return pictures::open(x, size, border); }},
      {"image.close(x, size=3, border='symmetric')", "`dilate`, and then `erode`.",
       +[](Picture x, int size, Border border) { return pictures::close(x, size, border); }},
      {"image.boundary(x, size=3, border='symmetric')", "What `erode` takes away.",
       +[](Picture x, int size, Border border) { return pictures::boundary(x, size, border); }},

      {"image.warp(x, rows, columns, interpolation='linear', border='constant')", "The picture at coordinates.",
       +[](Picture x, RealArray rows, RealArray columns, Interpolation how, Border border) {
         return pictures::warp(x, rows, columns, how, border);
       }},
      {"image.resize(x, size, interpolation='linear', *, anti_aliasing=False)", "To (height, width).",
       +[](Picture x, const Shape& size, Interpolation how, bool smooths) {
         return pictures::resize(x, size, {smooths}, how);
       }},
      {"image.rotate(x, degrees, interpolation='linear', border='constant')", "Anticlockwise, within the same frame.",
       +[](Picture x, double degrees, Interpolation how, Border border) {
         return pictures::rotate(x, degrees, how, border);
       }},
      {"image.gaussian_noise(x, rng, sigma)", "Adds normal noise.",
       +[](Picture x, Generator* rng, double sigma) { return pictures::gaussian_noise(x, *rng, sigma); }},
      {"image.salt_and_pepper(x, rng, share)", "Makes a share of the pixels white or black.",
       +[](Picture x, Generator* rng, double share) { return pictures::salt_and_pepper(x, *rng, share); }},
      {"image.spread(x, rng, reach)", "Replaces each pixel with any one within reach.",
       +[](Picture x, Generator* rng, int reach) { return pictures::spread(x, *rng, reach); }},
      {"image.pick(x, rng, share)", "Replaces a share of the pixels with one of the nine around them.",
       +[](Picture x, Generator* rng, double share) { return pictures::pick(x, *rng, share); }},

      {"image.equalize_adapthist(x, kernel_size=None, clip_limit=0.01, nbins=256)",
       "Spreads the tones within each tile, as floats from 0 to 1.",
       +[](Picture x, std::optional<Shape> tile, double limit, int bins) {
         return pictures::equalize_adapthist(x, tile.value_or(Shape()), limit, bins);
       }},
      {"image.canny(x, sigma=1.0, low_threshold=None, high_threshold=None)", "A mask of the edges of a gray picture.",
       +[](Picture x, double sigma, Level low, Level high) { return pictures::canny(x, sigma, low, high); }},
      {"image.peak_local_max(x, min_distance=1, threshold_abs=None, threshold_rel=None, exclude_border=True, "
       "num_peaks=None)",
       "A row of coordinates for each peak, highest first. It waits.", peaks},
      {"image.match_template(x, template, pad_input=False)",
       "The correlation of a pattern with each part that it fits.",
       +[](Picture x, Picture pattern, bool pads) { return pictures::match_template(x, pattern, pads); }},
      {"image.regionprops(labels|label_image, intensity|intensity_image=None) -> label area centroid bbox extent "
       "equivalent_diameter_area "
       "intensity_mean intensity_min intensity_max centroid_weighted perimeter axis_major_length axis_minor_length "
       "eccentricity orientation",
       "Arrays with a row for each label that is present. It waits.",
       +[](WholeArray labels, std::optional<Picture> intensity) {
         return pictures::regionprops(labels, intensity.value_or(Picture()));
       }},
      {"image.remove_small_objects(x, min_size=64, connectivity=1)",
       "Clears the objects of a mask, or the labels, that have fewer elements.",
       +[](WholeArray x, int64_t size, int connectivity) {
         return pictures::remove_small_objects(x, size, connectivity);
       }},
      {"image.clear_border(x, buffer_size=0)", "Clears the objects that touch the border.",
       +[](WholeArray x, int64_t buffer_size) { return pictures::clear_border(x, buffer_size); }},
      {"image.watershed(x, markers, mask=None, connectivity=1)", "Floods the heights from the markers. It waits.",
       +[](Picture x, WholeArray markers, std::optional<RealArray> mask, int connectivity) {
         return pictures::watershed(x, markers, mask.value_or(RealArray()), connectivity);
       }},
  };
}

}  // namespace sinter::detail::dynamic

#else

sinter::detail::dynamic::Functions sinter::detail::dynamic::image_functions() { return {}; }

#endif
