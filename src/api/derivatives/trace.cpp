#include "api/derivatives/trace.hpp"

#include <fmt/core.h>

#include <map>

#include "api/complex.hpp"
#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace derivatives {

Tracer::Tracer(Trace* trace) : trace_(trace), outer_(open()) { lazy::modes().observer = this; }

Tracer::~Tracer() { lazy::modes().observer = outer_; }

const Tracer::Known* Tracer::find(const Handle& node) const {
  const auto known = known_.find(node.get());
  return known != known_.end() && known->second.sequence == node->sequence ? &known->second : nullptr;
}

Trace::Entry& Tracer::add(const Handle& node, Handle given) {
  known_[node.get()] = {node->sequence, trace_->size()};
  return trace_->entries.emplace_back(
      Trace::Entry{decltype(Trace::Entry::op)(&node->op.retained()), node->operand, &node->context, std::move(given)});
}

Place Tracer::place_of(const Handle& node) {
  if (const Known* known = find(node)) return known->place;
  add(node, node);
  return trace_->size() - 1;
}

void Tracer::add_made(const Handle& node, std::span<const Handle> inputs, std::shared_ptr<const Derivative> rule) {
  const auto first = static_cast<Place>(trace_->inputs_.size());
  for (const Handle& input : inputs) trace_->inputs_.push_back(place_of(input));
  // Nothing else may hold the copy that an op takes over, so each replay makes its own.
  if (node->op.takes_over_input())
    trace_->inputs_[first] = trace_->inputs_of(trace_->entries[trace_->inputs_[first]])[0];
  Trace::Entry& entry = add(node, nullptr);
  entry.rule = std::move(rule);
  entry.first_input = first;
  entry.input_count = static_cast<Place>(inputs.size());
  entry.is_active = is_real_float(node->op.type) && any_of(trace_->operands_of(entry), [&](Place operand) {
                      return trace_->entries[operand].is_active;
                    });
}

void Tracer::see(const Handle& node) {
  if (trace_ != nullptr && !node->op.is<ops::Input, ops::Argument, ops::Masked, ops::Pair>())
    add_made(node, node->inputs(), nullptr);
  if (outer_ != nullptr) outer_->see(node);
}

void Tracer::mark(const Handle& node, const Handles& value_and_operands,
                  const std::shared_ptr<const Derivative>& rule) {
  if (trace_ != nullptr) add_made(node, value_and_operands, rule);
  if (outer_ != nullptr) outer_->mark(node, value_and_operands, rule);
}

bool Tracer::is_active(const Handle& node) const {
  const Known* known = find(node);
  return (known != nullptr && trace_->entries[known->place].is_active) ||
         (outer_ != nullptr && outer_->is_active(node));
}

Trace::Trace(const Differentiable& function, Handles arguments, const char* caller) : argument_count(arguments.size()) {
  // Copies tell an argument from the same array where it is captured.
  Handles copies;
  for (const Handle& argument : arguments) {
    if (!is_real_float(argument->op.type))
      throw Error(fmt::format("{}: argument {} has elements of {}, and a derivative needs real floats", caller,
                              copies.size(), name_of(argument->op.type)));
    copies.push_back(copy_of(argument));
  }
  Tracer tracer(this);
  for (size_t i = 0; i < copies.size(); ++i) tracer.add(copies[i], std::move(arguments[i])).is_active = true;
  for (const Handle& result : function(std::move(copies))) {
    if (is_complex(result->op.type))
      throw Error(fmt::format("{}: the function gives complex numbers; take their real and imag parts", caller));
    results.push_back(tracer.place_of(result));
    checks_ = graph::merge(checks_, result->checks);
  }
  share_invariants();
  find_needs();
}

// Steps must stay alike, or they would no longer roll into a loop. So entries that differ only in their scalars are
// shared if all of them are equal, and never if only some are.
void Trace::share_invariants() {
  std::map<std::array<uint64_t, 4>, Place> first_of_form;
  std::vector<Place> first(size());
  std::vector<bool> varies(size());
  const auto is_number = [&](Place place) {
    return !entries[place].given && !entries[place].rule && entries[place].op->is<ops::Scalar, ops::Constant>();
  };
  for (Place place = 0; place < size(); ++place) {
    const Entry& entry = entries[place];
    first[place] = place;
    if (entry.given || entry.rule || entry.op->size() != 1 || entry.input_count > 3) continue;
    if (!is_number(place) && !entry.op->is<ops::Map>()) continue;
    const std::span<const Place> inputs = inputs_of(entry);
    std::array<uint64_t, 4> form{entry.op->number()};
    for (size_t i = 0; i < inputs.size(); ++i) form[i + 1] = first[inputs[i]];
    first[place] = first_of_form.try_emplace(form, place).first->second;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (entries[inputs[i]].operand != entries[inputs_of(entries[first[place]])[i]].operand)
        varies[first[place]] = true;
    }
  }
  for (Place place = 0; place < size(); ++place) {
    for (Place& input : std::span(inputs_).subspan(entries[place].first_input, entries[place].input_count)) {
      if (is_number(input)) continue;
      if (varies[first[input]])
        varies[first[place]] = true;
      else
        input = first[input];
    }
  }
}

void Trace::find_needs() {
  for (const Place result : results) {
    entries[result].is_needed = true;
    entries[result].needs_derivative = entries[result].is_active;
    entries[result].last_reader = size();
  }
  for (Place place = size(); place-- > 0;) {
    const Entry& entry = entries[place];
    if (!entry.is_needed) continue;
    for (const Place input : inputs_of(entry)) {
      entries[input].is_needed = true;
      entries[input].last_reader = std::max(entries[input].last_reader, place);
    }
    for (const Place operand : operands_of(entry))
      entries[operand].needs_derivative |= entry.needs_derivative && entries[operand].is_active;
  }
}

Handle Trace::replay(Place place, const Handles& values) const {
  const Entry& entry = entries[place];
  if (entry.given) return entry.given;
  const std::span<const Place> inputs = inputs_of(entry);
  const auto value = [&](size_t i) { return i < inputs.size() ? values[inputs[i]] : nullptr; };
  Handles many;
  for (size_t i = entry.rule ? 1 : 0; i < inputs.size() && (entry.rule || inputs.size() > 3); ++i)
    many.push_back(value(i));
  if (entry.rule) return is_differentiating() ? marked(value(0), std::move(many), entry.rule) : value(0);
  graph::Inputs own = many.empty() ? graph::Inputs(value(0), value(1), value(2)) : graph::Inputs(std::move(many));
  if (entry.op->takes_over_input()) own.all()[0] = copy_of(value(0));
  return lazy::record(*entry.context, entry.op->retained(), entry.operand, std::move(own));
}

Handle Trace::with_checks(Handle array) const {
  if (!checks_) return array;
  Handle own = copy_of(std::move(array));
  own->checks = graph::merge(own->checks, checks_);
  return own;
}

}  // namespace derivatives

bool is_differentiated(const Handle& array) {
  if (is_complex(array->op.type)) return is_differentiated(part_of(array, 0)) || is_differentiated(part_of(array, 1));
  return is_differentiating() && derivatives::Tracer::open()->is_active(array);
}

Handle marked(Handle value, Handles operands, std::shared_ptr<const Derivative> rule) {
  if (!value || !is_inexact(value->op.type) || value->op.size() == 0) return value;
  if (any_of(operands, [](const Handle& operand) { return is_complex(operand->op.type); })) {
    Handles parts;
    for (const Handle& operand : operands)
      append(parts,
             is_complex(operand->op.type) ? Handles{part_of(operand, 0), part_of(operand, 1)} : Handles{operand});
    return marked(std::move(value), std::move(parts),
                  std::make_shared<const Derivative>(Derivative{rule->name + " of complex numbers"}));
  }
  if (is_complex(value->op.type))
    return make_pair(marked(part_of(value, 0), operands, rule), marked(part_of(value, 1), operands, rule));

  operands.insert(operands.begin(), value);
  // Where the graph itself is read for its ops, the mark must be one of them.
  const bool is_symbolic = any_of(operands, [](const Handle& each) { return each->symbol != 0; });
  Handle node = is_symbolic ? graph::make_node(value->context, {ops::Derived{rule}, value->op.type, value->op.shape},
                                               graph::Inputs(operands))
                            : Handle(copy_of(value));
  derivatives::Tracer::open()->mark(node, operands, rule);
  return node;
}

void throw_no_derivative(std::string_view name) {
  throw Error(fmt::format(
      "there is no derivative of {}; pass its operands through stop_gradient to take it for a constant", name));
}

Handle sum_of(Handle a, Handle b) { return a && b ? Handle(Term(std::move(a)) + Term(std::move(b))) : a ? a : b; }

Handle stop_gradient(Handle array) {
  return with_derivative(std::move(array), {}, [] { return Derivative{}; });
}

}  // namespace sinter::detail
