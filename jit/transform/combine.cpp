#include "transform/combine.hpp"

#include <cmath>
#include <unordered_map>

namespace sinter::jit {
namespace {

Tuple combine_extremes(Builder& builder, bool least, const Tuple& a, const Tuple& b, bool in_order) {
  const auto beats = [&](Expr challenger, Expr holder) {
    if (!is_float(holder->type)) return builder.apply(least ? Opcode::less : Opcode::greater, {challenger, holder});
    // A NaN beats every number, and nothing beats a NaN.
    Expr no_better = builder.apply(least ? Opcode::greater_equal : Opcode::less_equal, {challenger, holder});
    return builder.both(builder.apply(Opcode::logical_not, {no_better}),
                        builder.apply(Opcode::equal, {holder, holder}));
  };
  Expr take_b = beats(b[0], a[0]);
  if (!in_order) {
    Expr holds_its_own = builder.apply(Opcode::logical_not, {beats(a[0], b[0])});
    take_b = builder.apply(Opcode::logical_or,
                           {take_b, builder.both(holds_its_own, builder.apply(Opcode::less, {b[1], a[1]}))});
  }
  return {builder.select(take_b, b[0], a[0]), builder.select(take_b, b[1], a[1])};
}

/// Chan, Golub and LeVeque's update. Unlike a sum of squares, it does not cancel. Each mean is kept as a distance from
/// one of its elements, since a mean that is rounded beside large values would spoil the gap between the two.
Tuple combine_moments(Builder& builder, const Tuple& a, const Tuple& b) {
  enum Part { count, origin, mean, squares };
  const DType type = a[count]->type;
  Expr zero = builder.number(type, 0);
  const auto add = [&](Expr x, Expr y) { return y == zero ? x : x == zero ? y : builder.apply(Opcode::add, {x, y}); };
  const auto subtract = [&](Expr x, Expr y) { return y == zero ? x : builder.apply(Opcode::subtract, {x, y}); };
  const auto multiply = [&](Expr x, Expr y) { return builder.apply(Opcode::multiply, {x, y}); };
  if (a[count] == zero) return b;
  if (b[count] == zero) return a;

  Expr total = nullptr;
  Expr share = nullptr;
  Expr from = a[origin];
  if (a[count]->is<forms::Constant>() && b[count]->is<forms::Constant>()) {
    const double sum = real_of_bits(type, a[count]->as<forms::Constant>().bits) +
                       real_of_bits(type, b[count]->as<forms::Constant>().bits);
    total = builder.number(type, sum);
    share = builder.number(type, real_of_bits(type, b[count]->as<forms::Constant>().bits) / sum);
  } else {
    total = add(a[count], b[count]);
    // A weight that is an ulp off does no harm.
    share = builder.apply(Opcode::divide, {b[count], builder.apply(Opcode::maximum, {total, builder.number(type, 1)})},
                          true);
    from = builder.select(builder.apply(Opcode::equal, {a[count], zero}), b[origin], from);
  }
  Expr gap = add(subtract(b[origin], from), subtract(b[mean], a[mean]));
  Expr shift = multiply(gap, share);
  return {total, from, add(a[mean], shift), add(add(a[squares], b[squares]), multiply(multiply(shift, gap), a[count]))};
}

/// A product of floats is a mantissa and a count of factors of this, so that the product of some elements cannot
/// overflow where that of all does not. It is half of the type's range, and a mantissa lies within its root of 1.
double product_radix(DType type) { return type == DType::f32 ? 0x1p64 : 0x1p512; }

/// Moves one factor of the radix into the count, if the mantissa is too far from 1.
Tuple rescaled(Builder& builder, Expr mantissa, Expr count) {
  const double radix = product_radix(mantissa->type);
  const auto number = [&](double value) { return builder.number(mantissa->type, value); };
  Expr size = builder.apply(Opcode::abs, {mantissa});
  Expr is_large = builder.apply(Opcode::greater, {size, number(std::sqrt(radix))});
  Expr is_small = builder.apply(Opcode::less, {size, number(1 / std::sqrt(radix))});
  const auto choose = [&](double large, double small, double usual) {
    return builder.select(is_large, number(large), builder.select(is_small, number(small), number(usual)));
  };
  return {builder.apply(Opcode::multiply, {mantissa, choose(1 / radix, radix, 1)}),
          builder.apply(Opcode::add, {count, choose(1, -1, 0)})};
}

Tuple combine_products(Builder& builder, const Tuple& a, const Tuple& b) {
  Expr product = builder.apply(Opcode::multiply, {a[0], b[0]});
  return a.size() == 1 ? Tuple{product} : rescaled(builder, product, builder.apply(Opcode::add, {a[1], b[1]}));
}

/// Three factors of the radix take any mantissa out of range.
Expr unscaled(Builder& builder, Expr mantissa, Expr count) {
  const double radix = product_radix(mantissa->type);
  const auto number = [&](double value) { return builder.number(mantissa->type, value); };
  Expr factor = builder.select(builder.apply(Opcode::less, {count, number(0)}), number(1 / radix), number(radix));
  for (const int done : {0, 1, 2}) {
    Expr is_due = builder.apply(Opcode::greater, {builder.apply(Opcode::abs, {count}), number(done)});
    mantissa = builder.apply(Opcode::multiply, {mantissa, builder.select(is_due, factor, number(1))});
  }
  return mantissa;
}

}  // namespace

Tuple partial_of(Builder& builder, Combiner combiner, Expr element) {
  Expr zero = builder.constant(element->type, 0);
  if (combiner == Combiner::moments) return {builder.number(element->type, 1), element, zero, zero};
  if (combiner != Combiner::prod || !is_float(element->type)) return {element};
  const Tuple nearer = rescaled(builder, element, zero);
  return rescaled(builder, nearer[0], nearer[1]);
}

Expr result_of(Builder& builder, Combiner combiner, const Tuple& partial) {
  if (combiner == Combiner::prod && partial.size() > 1) return unscaled(builder, partial[0], partial[1]);
  if (combiner != Combiner::moments) return partial.back();
  // There is no deviation from a mean that is not finite, even of one element.
  Expr mean = builder.apply(Opcode::add, {partial[1], partial[2]});
  return builder.apply(Opcode::add, {partial[3], builder.apply(Opcode::subtract, {mean, mean})});
}

Tuple combine(Builder& builder, Combiner combiner, const Tuple& a, const Tuple& b, bool in_order) {
  switch (combiner) {
    case Combiner::sum: return {builder.apply(Opcode::add, {a[0], b[0]})};
    case Combiner::prod: return combine_products(builder, a, b);
    case Combiner::min: return {builder.apply(Opcode::minimum, {a[0], b[0]})};
    case Combiner::max: return {builder.apply(Opcode::maximum, {a[0], b[0]})};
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

Exprs replace_reductions(Builder& builder, const Exprs& roots, const LowerReduction& lower) {
  std::unordered_map<Expr, Tuple> lowered;
  return builder.rewrite(roots, [&](Expr old, ExprNode& copy) {
    if (old->is<forms::Pick>() && lowered.contains(old->operands[0]))
      return lowered[old->operands[0]][old->as<forms::Pick>().part];
    if (old->is<forms::Reduction>()) {
      if (Tuple tuple = lower(old, copy); !tuple.empty()) {
        lowered[old] = std::move(tuple);
        return old;
      }
    }
    return builder.make(std::move(copy));
  });
}

}  // namespace sinter::jit
