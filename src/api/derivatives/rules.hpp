#pragma once

// The derivative of each kind of op. A tangent goes forwards through it, and a cotangent backwards.

#include "api/derivatives/marks.hpp"

namespace sinter::detail::derivatives {

/// A tangent or a cotangent. It broadcasts to its node's shape, and is null where it is known to be zero.
struct Slope {
  Handle value{};
  /// A choice between two branches has put zeros in it. They must stay zeros, even where a branch is not finite.
  bool is_masked = false;
};

/// One op, with its values. Where an op is linear in an input, that one's values are not read.
struct Site {
  const Op& op;
  /// See `Node::operand`.
  uint64_t operand;
  const Derivative* rule;
  Handles inputs;
  Handle result;

  Op own_op() const;
};

/// Of the result, from one for each input.
Slope tangent_of(const Site& site, std::span<const Slope> tangents);

/// Adds its share of the result's cotangent to each total that is not null.
void add_cotangents(const Site& site, const Slope& cotangent, std::span<Slope* const> totals);

/// An element-wise operation's derivative by one input, times a slope. That serves both ways.
Slope through_map(const Site& site, size_t input, const Slope& slope);

/// Adds the transpose of a view, applied to a cotangent of its shape, to `total`, which may be null.
Handle add_view_transposed(Handle total, const Op& op, const Term& source, const Term& cotangent);
/// The same for any op that only takes elements from its source. `take` applies it to another source.
Handle add_by_scattering(Handle total, const Term& source, const Term& cotangent,
                         const std::function<Handle(Handle)>& take);

/// Sums over the axes along which `shape` was broadcast to `whole`.
Term unbroadcast(const Term& cotangent, const Shape& whole, const Shape& shape);
Term zeros_like(const Term& array);

}  // namespace sinter::detail::derivatives
