// The parameters are SciPy's, with its names for borders. Those that it has after `output` must be named.

#include "dynamic/table.hpp"

#ifdef SINTER_HAS_PICTURES

#include <fmt/core.h>

#include "dynamic/failure.hpp"
#include "sinter/ndimage.hpp"

namespace sinter::detail::dynamic {
namespace {

/// The first five are in the order of `Border`.
enum class Mode : std::uint8_t { constant, nearest, mirror, reflect, wrap, grid_constant, grid_mirror, grid_wrap };

}  // namespace

template <>
inline constexpr std::string_view choices<Mode> =
    "constant nearest mirror reflect wrap grid-constant grid-mirror grid-wrap";

template <>
struct Convert<ndimage::PerAxis> {
  static constexpr Kind kind = Kind::anything;
  static ndimage::PerAxis from(const Argument& argument) {
    if (argument.value.get<Literal>() != nullptr) return as<double>(argument);
    std::vector<double> values;
    if (List* items = argument.value.get<List>()) {
      for (Value& item : *items) values.push_back(as<double>(argument.with(item)));
      return values;
    }
    const Handle array = astype(as<RealArray>(argument), DType::f64);
    if (size_of(array) > max_rank) argument.refuse("a number, or one for each axis");
    values.resize(static_cast<size_t>(size_of(array)));
    download_into(array, values.data(), values.size() * sizeof(double));
    return values;
  }
};

namespace {

using ndimage::Measure;
using ndimage::Morphing;
using ndimage::PerAxis;
using Sizes = std::optional<Shape>;
using MaybeArray = std::optional<RealArray>;

Border border_of(Mode mode) {
  return mode == Mode::grid_constant ? Border::constant
         : mode == Mode::grid_mirror ? Border::symmetric
         : mode == Mode::grid_wrap   ? Border::wrap
                                     : static_cast<Border>(mode);
}

ndimage::Spline spline_of(int order, Mode mode, double constant, bool prefilters) {
  return {order, border_of(mode), constant, mode > Mode::wrap, prefilters};
}

ndimage::Window window_of(const MaybeArray& footprint) {
  ndimage::Window window;
  if (footprint) window.footprint = *footprint;
  return window;
}

ndimage::Window window_of(const Sizes& size, const MaybeArray& footprint) {
  if (!size && !footprint) throw TypeError("ndimage: a filter needs a size or a footprint");
  return footprint ? window_of(footprint) : *size;
}

template <bool mirrored>
Handle weighted(RealArray x, RealArray weights, Mode mode, double constant, PerAxis origin) {
  return ndimage::correlate(x, weights, {border_of(mode), constant, std::move(origin)}, mirrored);
}

template <bool mirrored>
Handle weighted_along(RealArray x, RealArray weights, int64_t axis, Mode mode, double constant, int64_t origin) {
  return ndimage::correlate1d(x, weights, axis, {border_of(mode), constant, origin}, mirrored);
}

template <auto filter>
Handle of_gaussians(RealArray x, PerAxis sigma, Mode mode, double constant, double truncate) {
  return filter(x, sigma, {border_of(mode), constant}, truncate);
}

template <int middle>
Handle sloped(RealArray x, int64_t axis, Mode mode, double constant) {
  return ndimage::slope(x, axis, middle, {border_of(mode), constant});
}

template <Reduction which>
Handle extremes(RealArray x, Sizes size, MaybeArray footprint, Mode mode, double constant, PerAxis origin) {
  return ndimage::extreme_filter(which, x, window_of(size, footprint), {border_of(mode), constant, std::move(origin)});
}

Handle at_percentile(RealArray x, double percentile, Sizes size, MaybeArray footprint, Mode mode, double constant,
                     PerAxis origin) {
  return ndimage::percentile_filter(x, percentile, window_of(size, footprint),
                                    {border_of(mode), constant, std::move(origin)});
}

template <Morphing how>
Handle grey(RealArray x, Sizes size, MaybeArray footprint, Mode mode, double constant, PerAxis origin) {
  return ndimage::grey_morphology(how, x, window_of(size, footprint), {border_of(mode), constant, std::move(origin)});
}

template <Morphing how>
Handle binary(RealArray x, MaybeArray structure, int iterations, double outside, PerAxis origin) {
  return ndimage::binary_morphology(how, x, window_of(structure), iterations,
                                    {Border::constant, outside, std::move(origin)});
}

template <Measure what>
Handle by_label(RealArray x, std::optional<WholeArray> labels, std::optional<WholeArray> index) {
  return ndimage::measure(what, x, labels.value_or(WholeArray()), index.value_or(WholeArray()));
}

}  // namespace

#define SINTER_MODE "*, mode='reflect', cval=0.0"
#define SINTER_WINDOW "size=None, footprint=None, " SINTER_MODE ", origin=0)"
#define SINTER_STRUCTURE "structure=None, iterations=1, *, border_value=0.0, origin=0)"
#define SINTER_SPLINE "*, order=3, mode='constant', cval=0.0, prefilter=True"

Functions ndimage_functions() {
  return {
      {"ndimage.correlate(input, weights, " SINTER_MODE ", origin=0)", "Weighted sums of neighbours.", weighted<false>},
      {"ndimage.convolve(input, weights, " SINTER_MODE ", origin=0)", "As `correlate`, with the weights mirrored.",
       weighted<true>},
      {"ndimage.correlate1d(input, weights, axis=-1, " SINTER_MODE ", origin=0)", "Weighted sums along an axis.",
       weighted_along<false>},
      {"ndimage.convolve1d(input, weights, axis=-1, " SINTER_MODE ", origin=0)",
       "As `correlate1d`, with the weights mirrored.", weighted_along<true>},
      {"ndimage.gaussian_filter(input, sigma, order=0, " SINTER_MODE ", truncate=4.0)",
       "A Gaussian blur, or a derivative of one.",
       +[](RealArray x, PerAxis sigma, PerAxis order, Mode mode, double constant, double truncate) {
         return ndimage::gaussian_filter(x, sigma, order, {border_of(mode), constant}, truncate);
       }},
      {"ndimage.gaussian_filter1d(input, sigma, axis=-1, order=0, " SINTER_MODE ", truncate=4.0)",
       "As `gaussian_filter`, along one axis.",
       +[](RealArray x, double sigma, int64_t axis, int order, Mode mode, double constant, double truncate) {
         return ndimage::gaussian_filter1d(x, sigma, axis, order, {border_of(mode), constant}, truncate);
       }},
      {"ndimage.gaussian_laplace(input, sigma, " SINTER_MODE ", truncate=4.0)",
       "The sum of a Gaussian's second derivatives.", of_gaussians<ndimage::gaussian_laplace>},
      {"ndimage.gaussian_gradient_magnitude(input, sigma, " SINTER_MODE ", truncate=4.0)",
       "The size of a Gaussian's gradient.", of_gaussians<ndimage::gaussian_gradient_magnitude>},
      {"ndimage.uniform_filter(input, size=3, " SINTER_MODE ", origin=0)", "The mean of a box.",
       +[](RealArray x, const Shape& size, Mode mode, double constant, PerAxis origin) {
         return ndimage::uniform_filter(x, size, {border_of(mode), constant, std::move(origin)});
       }},
      {"ndimage.sobel(input, axis=-1, " SINTER_MODE ")", "The slope along an axis, smoothed across it.", sloped<2>},
      {"ndimage.prewitt(input, axis=-1, " SINTER_MODE ")", "As `sobel`, with equal weights.", sloped<1>},
      {"ndimage.laplace(input, " SINTER_MODE ")", "The sum of the second differences.",
       +[](RealArray x, Mode mode, double constant) {
         return ndimage::laplace(x, {border_of(mode), constant});
       }},
      {"ndimage.minimum_filter(input, " SINTER_WINDOW, "The least value of each window.", extremes<Reduction::min>},
      {"ndimage.maximum_filter(input, " SINTER_WINDOW, "The largest value of each window.", extremes<Reduction::max>},
      {"ndimage.percentile_filter(input, percentile, " SINTER_WINDOW, "A percentile of each window.", at_percentile},
      {"ndimage.median_filter(input, " SINTER_WINDOW, "The median of each window.",
       +[](RealArray x, Sizes size, MaybeArray footprint, Mode mode, double constant, PerAxis origin) {
         return at_percentile(std::move(x), 50, size, std::move(footprint), mode, constant, std::move(origin));
       }},
      {"ndimage.rank_filter(input, rank, " SINTER_WINDOW, "The value of that rank in each window.",
       +[](RealArray x, int64_t rank, Sizes size, MaybeArray footprint, Mode mode, double constant, PerAxis origin) {
         return ndimage::rank_filter(x, rank, window_of(size, footprint),
                                     {border_of(mode), constant, std::move(origin)});
       }},

      {"ndimage.generate_binary_structure(rank, connectivity, *, device=None)",
       "An element and its neighbours, as a footprint.", ndimage::binary_structure},
      {"ndimage.grey_erosion(input, " SINTER_WINDOW, "The least value of each window.", grey<Morphing::erosion>},
      {"ndimage.grey_dilation(input, " SINTER_WINDOW, "The largest value of each mirrored window.",
       grey<Morphing::dilation>},
      {"ndimage.grey_opening(input, " SINTER_WINDOW, "An erosion, and then a dilation.", grey<Morphing::opening>},
      {"ndimage.grey_closing(input, " SINTER_WINDOW, "A dilation, and then an erosion.", grey<Morphing::closing>},
      {"ndimage.white_tophat(input, " SINTER_WINDOW, "What an opening takes away.", grey<Morphing::white_tophat>},
      {"ndimage.black_tophat(input, " SINTER_WINDOW, "What a closing adds.", grey<Morphing::black_tophat>},
      {"ndimage.morphological_gradient(input, " SINTER_WINDOW, "A dilation less an erosion.", grey<Morphing::gradient>},
      {"ndimage.binary_erosion(input, " SINTER_STRUCTURE, "Where the structure fits within the mask.",
       binary<Morphing::erosion>},
      {"ndimage.binary_dilation(input, " SINTER_STRUCTURE, "What the structure covers, from each element of the mask.",
       binary<Morphing::dilation>},
      {"ndimage.binary_opening(input, " SINTER_STRUCTURE, "An erosion, and then a dilation.",
       binary<Morphing::opening>},
      {"ndimage.binary_closing(input, " SINTER_STRUCTURE, "A dilation, and then an erosion.",
       binary<Morphing::closing>},
      {"ndimage.binary_fill_holes(input, structure=None)", "Sets what cannot be reached from outside.",
       +[](RealArray x, MaybeArray structure) { return ndimage::binary_fill_holes(x, window_of(structure)); }},

      {"ndimage.map_coordinates(input, coordinates, " SINTER_SPLINE ")",
       "The values at coordinates, which have a first axis for the array's axes.",
       +[](RealArray x, RealArray coordinates, int order, Mode mode, double constant, bool prefilters) {
         return ndimage::map_coordinates(x, coordinates, spline_of(order, mode, constant, prefilters));
       }},
      {"ndimage.affine_transform(input, matrix, offset=0.0, output_shape=None, " SINTER_SPLINE ")",
       "The values at `matrix @ x + offset`.",
       +[](RealArray x, RealArray matrix, PerAxis offset, Sizes shape, int order, Mode mode, double constant,
           bool prefilters) {
         return ndimage::affine_transform(x, matrix, offset, shape.value_or(Shape()),
                                          spline_of(order, mode, constant, prefilters));
       }},
      {"ndimage.shift(input, shift, " SINTER_SPLINE ")", "Moves the array.",
       +[](RealArray x, PerAxis by, int order, Mode mode, double constant, bool prefilters) {
         return ndimage::shift(x, by, spline_of(order, mode, constant, prefilters));
       }},
      {"ndimage.zoom(input, zoom, " SINTER_SPLINE ", grid_mode=False)", "Scales the array.",
       +[](RealArray x, PerAxis factor, int order, Mode mode, double constant, bool prefilters, bool aligns_edges) {
         return ndimage::zoom(x, factor, spline_of(order, mode, constant, prefilters), aligns_edges);
       }},
      {"ndimage.rotate(input, angle, axes=(1,0), reshape=True, " SINTER_SPLINE ")",
       "Turns the array anticlockwise, by degrees.",
       +[](RealArray x, double degrees, const Axes& axes, bool reshapes, int order, Mode mode, double constant,
           bool prefilters) {
         return ndimage::rotate(x, degrees, axes, reshapes, spline_of(order, mode, constant, prefilters));
       }},

      {"ndimage.label(input, structure=None) -> labels number", "Numbers the connected objects from 1. It waits.",
       +[](RealArray x, MaybeArray structure) -> Value {
         auto [labels, count] = ndimage::label(x, window_of(structure));
         return List{std::move(labels), count};
       }},
      {"ndimage.sum_labels(input, labels=None, index=None)", "The sum for each label.", by_label<Measure::sum>},
      {"ndimage.mean(input, labels=None, index=None)", "The mean for each label.", by_label<Measure::mean>},
      {"ndimage.minimum(input, labels=None, index=None)", "The least value for each label.",
       by_label<Measure::minimum>},
      {"ndimage.maximum(input, labels=None, index=None)", "The largest value for each label.",
       by_label<Measure::maximum>},
      {"ndimage.center_of_mass(input, labels=None, index=None)",
       "The centre for each label, with a last axis for its coordinates.", by_label<Measure::center_of_mass>},
      {"ndimage.find_objects(input, max_label=0)",
       "For each label, a row of the starts and then the ends of its box. Python makes slices of them. It waits.",
       +[](WholeArray labels, int64_t max_label) -> Value { return ndimage::object_boxes(labels, max_label); }},
      {"ndimage.distance_transform_edt(input, sampling=None)", "The Euclidean distance to the nearest 0, as float32.",
       +[](RealArray x, std::optional<PerAxis> sampling) {
         return ndimage::distance_transform(x, sampling.value_or(1));
       }},
  };
}

#undef SINTER_MODE
#undef SINTER_WINDOW
#undef SINTER_STRUCTURE
#undef SINTER_SPLINE

}  // namespace sinter::detail::dynamic

#else

sinter::detail::dynamic::Functions sinter::detail::dynamic::ndimage_functions() { return {}; }

#endif
