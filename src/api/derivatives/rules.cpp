// Each op has a rule for tangents. Only the linear ones have a transpose: any other is taken backwards by recording its
// rule on a tangent that stands for any, and transposing the ops of that.

#include "api/derivatives/rules.hpp"

#include <map>

#include "api/derivatives/trace.hpp"
#include "api/loop_recorder.hpp"
#include "api/primitives.hpp"
#include "base/containers.hpp"
#include "ir/tape.hpp"

namespace sinter::detail::derivatives {
namespace {

Shape reduced_axes(const Site& site) {
  Shape axes;
  for (size_t axis = 0; axis < site.inputs[0]->op.shape.size(); ++axis) {
    if (site.op.as<ops::Reduce>().reduces(axis)) axes.push_back(static_cast<int64_t>(axis));
  }
  return axes;
}

/// A reduction's result or cotangent, with an extent of 1 along the axes that were reduced.
Term with_axes_kept(const Site& site, const Term& reduced) {
  return reduced.broadcast(site.op.shape)
      .reshaped(reduced_shape(site.inputs[0]->op.shape, reduced_axes(site), keepdims));
}

/// Of a product or of running products, which `product` and `sum` take. Zeros are kept out of the quotients.
template <class Combine>
Term tangent_of_products(const Term& x, const Term& t, const Combine& combine) {
  const Term is_zero = x == 0, others = choose(is_zero, 1, x);
  const Term zeros = combine(Combiner::sum, is_zero.as(DType::i32));
  const Term without_zero = combine(Combiner::sum, choose(is_zero, 0, t / others));
  const Term by_zero = combine(Combiner::sum, choose(is_zero, t, 0));
  const Term zero_itself = combine(Combiner::sum, choose(is_zero, x, 0));  // for second derivatives
  const Term of_two_zeros = zero_itself * by_zero - combine(Combiner::sum, choose(is_zero, x * t, 0));
  return combine(Combiner::prod, others) *
         choose(zeros == 0, without_zero,
                choose(zeros == 1, by_zero + zero_itself * without_zero, choose(zeros == 2, of_two_zeros, 0)));
}

Term tangent_of_reduction(const Site& site, const Term& t) {
  const Term x = site.inputs[0];
  const Shape axes = reduced_axes(site);
  const auto combine = [&](Combiner combiner, const Term& terms) {
    return terms.reduced(combiner == Combiner::sum ? Reduction::sum : Reduction::prod, axes).reshaped(site.op.shape);
  };
  const Combiner combiner = site.op.as<ops::Reduce>().combiner;
  if (combiner == Combiner::prod) return tangent_of_products(x, t, combine);
  if (combiner == Combiner::moments)
    return 2 * combine(Combiner::sum, (x - x.reduced(Reduction::mean, axes, keepdims)) * t);
  // Ties share an extreme.
  const Term is_extreme = x == with_axes_kept(site, site.result);
  return combine(Combiner::sum, choose(is_extreme, t, 0)) / combine(Combiner::sum, is_extreme.as(t.type()));
}

Term tangent_of_scan(const Site& site, const Term& t) {
  const Term x = site.inputs[0];
  const auto combine = [](Combiner combiner, const Term& terms) { return scan(combiner, terms, 1); };
  if (site.op.as<ops::Scan>().combiner == Combiner::prod)
    return tangent_of_products(x, t, combine).reshaped(site.op.shape);
  const Term is_extreme = x == Term(site.result).reshaped(x.shape());
  const Term places = combine(Combiner::max, choose(is_extreme, x.range(x.shape()[1]).extended(1), 0));
  return gather_along(t, 1, places).reshaped(site.op.shape);
}

bool is_linear(const Op& op) {
  return op.is<ops::View, ops::Reshape, ops::Update, ops::Gather, ops::Compact, ops::Fourier>() ||
         (op.is<ops::Reduce>() && op.as<ops::Reduce>().combiner == Combiner::sum) ||
         (op.is<ops::Scan>() && op.as<ops::Scan>().combiner == Combiner::sum);
}

/// The same op, on the tangents in place of the floats.
Handle applied_to(const Site& site, const Handles& tangents) {
  graph::Inputs inputs(site.inputs[0], site.inputs.size() > 1 ? site.inputs[1] : nullptr);
  for (size_t i = 0; i < tangents.size(); ++i) {
    if (is_real_float(site.inputs[i]->op.type))
      inputs.all()[i] = tangents[i] ? tangents[i] : Handle(zeros_like(site.inputs[i]));
  }
  return record(site.own_op(), std::move(inputs));
}

/// The tangents have their inputs' shapes.
Handle tangent_from(const Site& site, const Handles& tangents) {
  if (site.rule != nullptr) {
    if (!site.rule->forward) throw_no_derivative(site.rule->name);
    return site.rule->forward(site.inputs, site.result, tangents);
  }
  if (is_linear(site.op)) return applied_to(site, tangents);
  if (site.op.is<ops::Reduce>()) return tangent_of_reduction(site, tangents[0]);
  if (site.op.is<ops::Scan>()) return tangent_of_scan(site, tangents[0]);
  if (site.op.is<ops::Sort>()) return gather_along(tangents[0], site.op.shape.size() - 1, sort_order(site.inputs[0]));
  throw_no_derivative(site.op.is<ops::Routine>()
                          ? "this filter of a large window, " + std::string(jit::label_of(site.op))
                          : std::string(jit::label_of(site.op)));
}

Handle update_transposed(const Site& site, size_t input, const Term& cotangent) {
  std::vector<AxisRule> box = site.own_op().rules();
  if (input == 0) return update(cotangent, constant_node(cotangent.context(), cotangent.type(), 0), std::move(box));
  Shape part;
  for (AxisRule& rule : box) {
    rule.axis = static_cast<int>(part.size());
    part.push_back(std::exchange(rule.count, 0));
  }
  return unbroadcast(view(cotangent, part, std::move(box)), part, site.inputs[1]->op.shape);
}

/// Adds one input's share of the cotangent of a linear op to `total`.
Handle add_transposed(Handle total, const Site& site, size_t input, const Term& given) {
  const Op& op = site.op;
  const Term source = site.inputs[input];
  if (op.is<ops::Reduce>()) return sum_of(std::move(total), with_axes_kept(site, given));
  const Term cotangent = given.broadcast(op.shape);
  if (op.is<ops::View>()) return add_view_transposed(std::move(total), site.own_op(), source, cotangent);
  if (op.is<ops::Gather>()) {
    return add_by_scattering(std::move(total), source, cotangent, [&](Handle other) {
      const DType type = other->op.type;
      return record({op.as<ops::Gather>(), type, op.shape}, {std::move(other), site.inputs[1]});
    });
  }
  const Handle share = [&]() -> Handle {
    if (site.rule != nullptr) return site.rule->transposed(site.inputs, input, cotangent);
    if (op.is<ops::Update>()) return update_transposed(site, input, cotangent);
    if (op.is<ops::Scan>()) return flip(scan(Combiner::sum, flip(cotangent.reshaped(source.shape()), 1), 1), 1);
    if (op.is<ops::Compact>()) {
      const Term mask = site.inputs[0];
      return choose(mask, gather(cotangent, 0, scan(Combiner::sum, mask.as(mask.range(mask.size()).type()), 1) - 1), 0);
    }
    const Term same = cotangent.reshaped(source.shape());
    if (!op.is<ops::Fourier>()) return same;
    const bool is_inverse = op.as<ops::Fourier>().is_inverse;
    const auto count = static_cast<double>(element_count(axes_between(source.shape(), 1, source.rank() - 1)));
    return Term(record({ops::Fourier{!is_inverse}, op.type, source.shape()}, {same})) *
           (is_inverse ? 1 / count : count);
  }();
  return share ? sum_of(std::move(total), cast(share, source.type())) : total;
}

void add_linear_cotangents(const Site& site, const Slope& cotangent, std::span<Slope* const> totals) {
  for (size_t input = 0; input < totals.size(); ++input) {
    Slope* total = totals[input];
    if (total == nullptr) continue;
    if (!site.op.is<ops::Map>() || site.rule != nullptr) {
      *total = {add_transposed(std::move(total->value), site, input, cotangent.value),
                total->is_masked || cotangent.is_masked};
    } else if (const Slope share = through_map(site, input, cotangent); share.value) {
      const Op& own = site.inputs[input]->op;
      *total = {sum_of(std::move(total->value), astype(unbroadcast(share.value, site.op.shape, own.shape), own.type)),
                total->is_masked || share.is_masked};
    }
  }
}

/// Records the tangent as a function of placeholders, and walks that back.
void transpose_rule(const Site& site, const Slope& cotangent, std::span<Slope* const> totals) {
  const Symbol symbol = LoopRecorder::new_symbol();
  Handles placeholders(totals.size());
  for (size_t i = 0; i < totals.size(); ++i) {
    const graph::Node& input = *site.inputs[i];
    if (totals[i] != nullptr)
      placeholders[i] = lazy::record(input.context, {ops::Argument{symbol}, input.op.type, input.op.shape});
  }
  Handle tangent = [&] {
    const Tracer marking;
    return tangent_from(site, placeholders);
  }();
  if (!tangent) return;
  tangent = broadcast_to(astype(std::move(tangent), site.op.type), site.op.shape);

  // The latest first, since each reader comes after what it reads.
  std::map<uint64_t, std::pair<Handle, Slope>, std::greater<>> waiting{{tangent->sequence, {tangent, cotangent}}};
  const auto total_of = [&](const Handle& node) -> Slope* {
    if (node->symbol < symbol) return nullptr;
    const auto own = std::find(placeholders.begin(), placeholders.end(), node);
    if (own != placeholders.end()) return totals[static_cast<size_t>(own - placeholders.begin())];
    return &waiting.try_emplace(node->sequence, node, Slope()).first->second.second;
  };
  if (contains(placeholders, tangent)) waiting = {};
  if (waiting.empty()) *total_of(tangent) = {sum_of(total_of(tangent)->value, cotangent.value), true};
  for (; !waiting.empty(); waiting.erase(waiting.begin())) {
    const auto& [node, own] = waiting.begin()->second;
    if (!own.value) continue;
    const auto* derived = node->op.get_if<ops::Derived>();
    const std::span<const Handle> inputs = node->inputs().subspan(derived != nullptr ? 1 : 0);
    std::vector<Slope*> shares;
    for (const Handle& input : inputs) shares.push_back(total_of(input));
    add_linear_cotangents({node->op,
                           node->operand,
                           derived != nullptr ? derived->rule.get() : nullptr,
                           {inputs.begin(), inputs.end()},
                           node},
                          own, shares);
  }
}

}  // namespace

Op Site::own_op() const {
  return op.is<ops::View, ops::Update>() ? graph::with_operand(op, operand, inputs[0]->op.shape) : op;
}

Slope tangent_of(const Site& site, std::span<const Slope> tangents) {
  const bool is_map = site.op.is<ops::Map>() && site.rule == nullptr;
  if (is_map && site.op.maps(Opcode::where) && tangents[1].value && tangents[2].value)
    return {map(Opcode::where, site.inputs[0], tangents[1].value, tangents[2].value), true};
  Slope total;
  Handles whole;
  for (size_t input = 0; input < tangents.size(); ++input) {
    const Slope share = is_map && tangents[input].value ? through_map(site, input, tangents[input]) : tangents[input];
    total.is_masked |= share.is_masked;
    if (is_map) total.value = sum_of(std::move(total.value), share.value);
    if (!is_map) whole.push_back(share.value ? broadcast_to(share.value, site.inputs[input]->op.shape) : nullptr);
  }
  if (any_of(whole, [](const Handle& each) { return bool(each); })) total.value = tangent_from(site, whole);
  if (total.value) total.value = astype(std::move(total.value), site.op.type);
  return total;
}

void add_cotangents(const Site& site, const Slope& cotangent, std::span<Slope* const> totals) {
  const bool is_direct = site.rule == nullptr && (site.op.is<ops::Map>() || is_linear(site.op));
  (is_direct ? add_linear_cotangents : transpose_rule)(site, cotangent, totals);
}

}  // namespace sinter::detail::derivatives
