#pragma once

// The algebra of reductions: each combiner's identity, and its way to join two partial results.

#include <vector>

#include "ir/expr.hpp"

namespace sinter::jit {

/// A partial result: a value; a value and its position; a product's mantissa and scale; or a count, an element, the
/// mean's distance from that, and a sum of squared deviations.
using Tuple = Exprs;

/// The partial result of one element, but for its position; and the way back.
Tuple partial_of(Builder& builder, Combiner combiner, Expr element);
Expr result_of(Builder& builder, Combiner combiner, const Tuple& partial);

/// `in_order` promises that all of `a` came before all of `b`, which spares argmin and argmax a test.
Tuple combine(Builder& builder, Combiner combiner, const Tuple& a, const Tuple& b, bool in_order = true);
/// Joins neighbours pairwise.
Tuple combine_all(Builder& builder, Combiner combiner, std::vector<Tuple> parts);

/// `like` gives the types.
Tuple identity(Builder& builder, Combiner combiner, const Tuple& like);
Tuple identity_unless(Builder& builder, Combiner combiner, Expr valid, const Tuple& element);

/// Replaces each reduction for which `lower` returns a tuple, innermost first. It sees the reduction with new operands.
using LowerReduction = std::function<Tuple(Expr old, const ExprNode& reduction)>;
Exprs replace_reductions(Builder& builder, const Exprs& roots, const LowerReduction& lower);

}  // namespace sinter::jit
