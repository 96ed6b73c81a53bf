#pragma once

#include <vector>

#include "sinter/sinter.hpp"

namespace sinter {
namespace ndimage {

/// One number for all axes, or one for each: `1.5`, `{0, 2, 2}`.
struct PerAxis {
  template <detail::Real... X>
  PerAxis(X... each) : values{static_cast<double>(each)...} {}

  template <class R>
  requires detail::Real<typename R::value_type> &&(!detail::is_array<R>)PerAxis(const R& each) {
    for (const auto value : each) values.push_back(static_cast<double>(value));
  }

  /// It waits for the array.
  template <detail::Real T>
  PerAxis(const Array<T>& each) : PerAxis(each.to_vector()) {}

  std::vector<double> values;
};

/// What a filter looks at round each element: a size for all axes, one for each, or a footprint of the array's rank.
/// A function that is given a footprint waits for it.
struct Window {
  template <std::integral... I>
  Window(I... each) : sizes(each...) {}

  template <detail::IntegerRange R>
  Window(const R& each) : sizes(each) {}

  template <detail::Real T>
  Window(const Array<T>& mask) : footprint(detail::share(mask)) {}

  Shape sizes;
  detail::Handle footprint;
};

}  // namespace ndimage

namespace detail::ndimage {

using sinter::ndimage::PerAxis;
using sinter::ndimage::Window;

/// What lies beyond an array's ends, and how far a window is moved back from its centre.
struct Frame {
  Border border = Border::symmetric;
  double constant = 0;
  PerAxis origin = 0;
};

}  // namespace detail::ndimage
}  // namespace sinter
