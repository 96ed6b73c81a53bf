#include "transform/combine.hpp"

#include <unordered_map>

namespace sinter::jit {
namespace {

Tuple combine_extremes(Builder& builder, bool least, const Tuple& a, const Tuple& b, bool in_order) {
  const auto beats = [&](Expr challenger, Expr holder) {
    if (!is_float(holder->type)) return builder.apply(least ? Op::less : Op::greater, {challenger, holder});
    // A NaN beats every number, and nothing beats a NaN.
    Expr no_better = builder.apply(least ? Op::greater_equal : Op::less_equal, {challenger, holder});
    return builder.both(builder.apply(Op::logical_not, {no_better}), builder.apply(Op::equal, {holder, holder}));
  };
  Expr take_b = beats(b[0], a[0]);
  if (!in_order) {
    Expr holds_its_own = builder.apply(Op::logical_not, {beats(a[0], b[0])});
    take_b =
        builder.apply(Op::logical_or, {take_b, builder.both(holds_its_own, builder.apply(Op::less, {b[1], a[1]}))});
  }
  return {builder.select(take_b, b[0], a[0]), builder.select(take_b, b[1], a[1])};
}

/// Chan, Golub and LeVeque's update. Unlike a sum of squares, it does not cancel.
Tuple combine_moments(Builder& builder, const Tuple& a, const Tuple& b) {
  const DType type = a[0]->type;
  const auto is_known = [](Expr value) { return value->form == Form::constant; };
  const auto add = [&](Expr x, Expr y) {
    if (is_known(y) && y->number == 0) return x;
    return is_known(x) && x->number == 0 ? y : builder.apply(Op::add, {x, y});
  };
  const auto multiply = [&](Expr x, Expr y) { return builder.apply(Op::multiply, {x, y}); };

  Expr count = nullptr;
  Expr share = nullptr;
  if (is_known(a[0]) && is_known(b[0])) {
    const double total = real_of_bits(type, a[0]->number) + real_of_bits(type, b[0]->number);
    count = builder.number(type, total);
    share = builder.number(type, total == 0 ? 0 : real_of_bits(type, b[0]->number) / total);
  } else {
    count = add(a[0], b[0]);
    // A weight that is an ulp off does no harm.
    share = builder.apply(Op::divide, {b[0], builder.apply(Op::maximum, {count, builder.number(type, 1)})}, true);
  }
  Expr gap = builder.apply(Op::subtract, {b[1], a[1]});
  Expr shift = multiply(gap, share);
  return {count, add(a[1], shift), add(add(a[2], b[2]), multiply(shift, multiply(gap, a[0])))};
}

}  // namespace

Tuple combine(Builder& builder, Combiner combiner, const Tuple& a, const Tuple& b, bool in_order) {
  switch (combiner) {
    case Combiner::sum: return {builder.apply(Op::add, {a[0], b[0]})};
    case Combiner::prod: return {builder.apply(Op::multiply, {a[0], b[0]})};
    case Combiner::min: return {builder.apply(Op::minimum, {a[0], b[0]})};
    case Combiner::max: return {builder.apply(Op::maximum, {a[0], b[0]})};
    case Combiner::moments: return combine_moments(builder, a, b);
    default: return combine_extremes(builder, combiner == Combiner::argmin, a, b, in_order);
  }
}

Tuple combine_all(Builder& builder, Combiner combiner, std::vector<Tuple> parts) {
  for (size_t distance = 1; distance < parts.size(); distance *= 2) {
    for (size_t i = 0; i + distance < parts.size(); i += 2 * distance) {
      parts[i] = combine(builder, combiner, parts[i], parts[i + distance]);
    }
  }
  return parts[0];
}

// The identity's position is 0. It can win only if every element equals it, and then 0 is the answer.
Tuple identity(Builder& builder, Combiner combiner, const Tuple& like) {
  Tuple tuple;
  for (Expr part : like) tuple.push_back(builder.constant(part->type, 0));
  const DType type = like[0]->type;
  if (combiner == Combiner::prod) tuple[0] = builder.number(type, 1);
  if (combiner == Combiner::min || combiner == Combiner::argmin) tuple[0] = builder.constant(type, highest_value(type));
  if (combiner == Combiner::max || combiner == Combiner::argmax) tuple[0] = builder.constant(type, lowest_value(type));
  return tuple;
}

Tuple identity_unless(Builder& builder, Combiner combiner, Expr valid, const Tuple& element) {
  Tuple tuple = identity(builder, combiner, element);
  for (size_t part = 0; part < tuple.size(); ++part) tuple[part] = builder.select(valid, element[part], tuple[part]);
  return tuple;
}

Exprs replace_folds(Builder& builder, const Exprs& roots, const LowerFold& lower) {
  std::unordered_map<Expr, Tuple> lowered;
  return builder.rewrite(roots, [&](Expr old, ExprNode& copy) {
    if (old->form == Form::pick && lowered.contains(old->operands[0])) return lowered[old->operands[0]][old->number];
    if (old->form == Form::fold) {
      if (Tuple tuple = lower(old, copy); !tuple.empty()) {
        lowered[old] = std::move(tuple);
        return old;
      }
    }
    return builder.make(std::move(copy));
  });
}

}  // namespace sinter::jit
