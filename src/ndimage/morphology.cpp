#include "ndimage/components.hpp"
#include "ndimage/ranks.hpp"

namespace sinter::detail::ndimage {
namespace {

using Step = std::function<Term(const Term&)>;

Term difference(const Term& larger, const Term& smaller) {
  return larger.type() == DType::boolean ? larger != smaller : larger - smaller;
}

Term morph(Morphing how, const Term& array, const Footprint& footprint, const Frame& frame, int iterations) {
  const auto repeated = [&](Combiner which, const Footprint& taps) -> Step {
    return [=](Term values) {
      for (int step = 0; step < iterations; ++step) values = extreme_in(which, values, taps, frame);
      if (iterations >= 1) return values;
      // A structure that lacks its centre may move things round for ever.
      const auto step = [&, steps = int64_t{0}](const Term& mask) mutable {
        if (++steps > 2 * mask.size() + 2) throw Error("ndimage: with this structure, the mask never stops changing");
        return extreme_in(which, mask, taps, frame);
      };
      return settle(values, step, [&](const Term& mask) { return extreme_in(which, mask, taps, frame) != mask; });
    };
  };
  const Step erode = repeated(Combiner::min, footprint), dilate = repeated(Combiner::max, footprint.mirrored());
  switch (how) {
    case Morphing::erosion: return erode(array);
    case Morphing::dilation: return dilate(array);
    case Morphing::opening: return dilate(erode(array));
    case Morphing::closing: return erode(dilate(array));
    case Morphing::white_tophat: return difference(array, dilate(erode(array)));
    case Morphing::black_tophat: return difference(erode(dilate(array)), array);
    default: return difference(dilate(array), erode(array));
  }
}

std::string caller_of(std::string_view kind, Morphing how) {
  constexpr std::array names{
      "erosion", "dilation", "opening", "closing", "white_tophat", "black_tophat", "morphological_gradient"};
  return fmt::format("ndimage::{}{}", how <= Morphing::closing ? kind : "", names[static_cast<size_t>(how)]);
}

}  // namespace

Handle binary_structure(int rank, int connectivity) {
  constexpr const char* caller = "ndimage::generate_binary_structure";
  Footprint footprint =
      Footprint::neighbours(static_cast<size_t>(std::max(rank, 0)), std::max(connectivity, 1), caller);
  footprint.mask.resize(static_cast<size_t>(element_count(footprint.shape)), 1);
  return upload(DType::boolean, footprint.mask.data(), footprint.mask.size(), footprint.shape);
}

Handle grey_morphology(Morphing how, const Handle& array, const Window& window, const Frame& frame) {
  return morph(how, array, Footprint::of(window, array, frame.origin, caller_of("grey_", how)), frame, 1);
}

Handle binary_morphology(Morphing how, Handle mask, const Window& structure, int iterations, const Frame& frame) {
  const std::string caller = caller_of("binary_", how);
  check_within(std::max(iterations, 0), 0, max_window_size, caller, "the count of iterations");
  const Term values = cast(std::move(mask), DType::boolean);
  return morph(how, values, Footprint::of(structure, values, frame.origin, caller), frame, iterations);
}

Handle binary_fill_holes(Handle mask, const Window& structure) {
  const Term values = cast(std::move(mask), DType::boolean);
  const Grid grid(values, structure, "ndimage::binary_fill_holes");
  if (values.size() == 0) return values;
  const Components background(grid, !values);
  return !background.touching(grid.borders_on_outside());
}

}  // namespace sinter::detail::ndimage
