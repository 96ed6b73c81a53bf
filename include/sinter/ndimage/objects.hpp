#pragma once

// Finding objects, and measuring them.

#include "sinter/ndimage/arguments.hpp"

namespace sinter {

namespace detail::ndimage {
enum class Measure : std::uint8_t { sum, mean, minimum, maximum, center_of_mass };

std::pair<Handle, std::int64_t> label(Handle mask, const Window& structure);
/// With no index, of all that has a label. With no labels, of the whole array.
Handle measure(Measure what, const Handle& array, const Handle& labels, const Handle& index);
/// A row for each label: the first coordinates, and then the ends, which are 0 if it is absent.
Handle object_boxes(const Handle& labels, std::int64_t max_label);
std::vector<std::vector<slice>> find_objects(const Handle& labels, std::int64_t max_label);
Handle distance_transform(Handle mask, const PerAxis& sampling);
}  // namespace detail::ndimage

namespace ndimage {

struct Labelled {
  /// 0 for the background. Objects count from 1, in the row-major order of their first elements.
  Array<std::int32_t> labels;
  std::int64_t count;
};

/// The structure has a size of 3, and says which neighbours are joined: by default, those that share a face. It waits.
template <detail::Real T>
Labelled label(const Array<T>& mask, const Window& structure = {}) {
  auto [labels, count] = detail::ndimage::label(detail::share(mask), structure);
  return {detail::wrap<std::int32_t>(std::move(labels)), count};
}

// One result for each label of `index`; with no index, one for all that has a label. A centre has a last axis for its
// coordinates.
#define SINTER_MEASURE(name, what, Result)                                                                           \
  template <detail::Real T, std::integral L, std::integral I>                                                        \
  Array<Result> name(const Array<T>& a, const Array<L>& labels, const Array<I>& index) {                             \
    return detail::wrap<Result>(detail::ndimage::measure(detail::ndimage::Measure::what, detail::share(a),           \
                                                         detail::share(labels), detail::share(index)));              \
  }                                                                                                                  \
  template <detail::Real T, std::integral L>                                                                         \
  Array<Result> name(const Array<T>& a, const Array<L>& labels, std::int64_t index) {                                \
    const DeviceScope scope(a.device());                                                                             \
    return name(a, labels, full<std::int64_t>({}, index));                                                           \
  }                                                                                                                  \
  template <detail::Real T, std::integral L>                                                                         \
  Array<Result> name(const Array<T>& a, const Array<L>& labels) {                                                    \
    return detail::wrap<Result>(                                                                                     \
        detail::ndimage::measure(detail::ndimage::Measure::what, detail::share(a), detail::share(labels), nullptr)); \
  }                                                                                                                  \
  template <detail::Real T>                                                                                          \
  Array<Result> name(const Array<T>& a) {                                                                            \
    return detail::wrap<Result>(                                                                                     \
        detail::ndimage::measure(detail::ndimage::Measure::what, detail::share(a), nullptr, nullptr));               \
  }
SINTER_MEASURE(sum_labels, sum, double)
SINTER_MEASURE(mean, mean, double)
SINTER_MEASURE(minimum, minimum, T)
SINTER_MEASURE(maximum, maximum, T)
SINTER_MEASURE(center_of_mass, center_of_mass, double)
#undef SINTER_MEASURE

/// For each label from 1 to `max_label`, or to the largest, its box as a slice for each axis. An absent label has no
/// slices. It waits.
template <std::integral L>
std::vector<std::vector<slice>> find_objects(const Array<L>& labels, std::int64_t max_label = 0) {
  return detail::ndimage::find_objects(detail::share(labels), max_label);
}

/// The Euclidean distance to the nearest 0. `sampling` is the distance between neighbours.
template <detail::Real T>
Array<float> distance_transform_edt(const Array<T>& mask, const PerAxis& sampling = 1) {
  return detail::wrap<float>(detail::ndimage::distance_transform(detail::share(mask), sampling));
}

}  // namespace ndimage
}  // namespace sinter
