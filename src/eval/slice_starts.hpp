#pragma once

// Takes the starts of slices out of a plan's key, so that one plan serves `a(i)` for every `i`. Slices that lie near
// each other start at fixed distances from one parameter, so the compiler still knows how they overlap. Those near an
// end of their axis, or that cover most of it, stay as they are: borders and stencils are planned by where they lie.

#include <functional>
#include <optional>
#include <vector>

#include "base/op.hpp"
#include "ir/index.hpp"

namespace sinter::lazy {

class SliceStarts {
 public:
  struct Slice {
    /// Along one axis of a view or an update, whose start an operand has moved `by`.
    Slice(size_t place, const Op& op, size_t along, int64_t by, int64_t whole);

    bool may_move() const;
    /// Of one that may not: an end of it within the axis, if it has one. Slices near that must stay as they are too, or
    /// the compiler could not tell that row `k` lies before the rows from `k + 1` on.
    std::optional<Slice> inner_end() const;

    size_t node, axis;
    int64_t extent, start;
    jit::Range covered;
    size_t parameter = 0;
    bool is_fixed = false;
  };
  using Take = std::function<void(const Slice&)>;

  SliceStarts() = default;
  /// The function gives the slices that may move and the inner ends of others, in order. It may be called twice.
  explicit SliceStarts(const std::function<void(const Take&)>& for_each_slice);

  /// Those that start at a parameter.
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
