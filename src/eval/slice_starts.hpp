#pragma once

// Takes the starts of slices out of a plan's key, so that one plan serves `a(i)` for every `i`. Slices that lie near
// each other start at fixed distances from one parameter, so the compiler still knows how they overlap. Those near an
// end of their axis, or that cover most of it, stay as they are: borders and stencils are planned by where they lie.

#include <functional>
#include <vector>

#include "base/op.hpp"
#include "ir/index.hpp"

namespace sinter::lazy {

class SliceStarts {
 public:
  struct Slice {
    size_t node, axis;
    int64_t extent, start;
    jit::Range covered;
    size_t parameter = 0;
  };

  /// For a view of an array of shape `whole`, or an update.
  void add(size_t node, const Op& op, const Shape& whole);
  /// After the last `add`. `may_move` sees each slice once, and may give its node another number.
  void choose_parameters(const std::function<bool(Slice&)>& may_move);

  const std::vector<Slice>& slices() const { return slices_; }
  const std::vector<int64_t>& values() const { return values_; }
  int64_t distance(const Slice& slice) const { return slice.start - values_[slice.parameter]; }
  jit::Index start(const Slice& slice) const { return jit::Index(parameters_[slice.parameter]) + distance(slice); }

 private:
  std::vector<Slice> candidates_, slices_;
  std::vector<jit::Parameter> parameters_;
  std::vector<int64_t> values_;
};

}  // namespace sinter::lazy
