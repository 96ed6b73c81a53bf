#pragma once

// Takes the starts of slices out of a plan's key, so that one plan serves `a(i)` for every `i`. Slices that lie near
// each other start at fixed distances from one parameter, so the compiler still knows how they overlap. Those near an
// end of their axis, or that cover most of it, stay as they are: borders and stencils are planned by where they lie.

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

  /// For a view of an array of shape `whole`, or an update. Nodes come in order. Unless that array `is_in_memory`, only
  /// single indices move, since a moving range would hide where the parts of a pad or a concat end.
  void add(size_t node, const Op& op, const Shape& whole, bool is_in_memory);
  /// After the last `add`.
  void choose_parameters();

  /// By node, and then by axis.
  const std::vector<Slice>& slices() const { return slices_; }
  const std::vector<int64_t>& values() const { return values_; }
  int64_t distance(const Slice& slice) const { return slice.start - values_[slice.parameter]; }
  jit::Index start(const Slice& slice) const { return jit::Index(parameters_[slice.parameter]) + distance(slice); }

 private:
  std::vector<Slice> slices_;
  std::vector<jit::Parameter> parameters_;
  std::vector<int64_t> values_;
};

}  // namespace sinter::lazy
