#pragma once

// A function whose own operations would give a wrong derivative, or none, marks its result with a rule.

#include <functional>

#include "api/term.hpp"
#include "sinter/loops.hpp"

namespace sinter::detail {

struct Derivative {
  /// For the error, if there is no rule.
  std::string name;
  /// The result's tangent, as array code that is linear in the tangents. A null one is zero.
  std::function<Handle(const Handles& operands, const Term& result, const Handles& tangents)> forward{};
  /// Needed for each operand to which `forward` passes a tangent, if it calls the function again: that operand's share
  /// of a cotangent. It may not read that operand's values.
  std::function<Handle(const Handles& operands, size_t which, const Term& cotangent)> transposed{};
};

/// Whether this thread is taking a derivative.
inline bool is_differentiating() { return lazy::modes().observer != nullptr; }
/// Whether some open derivative's arguments lead to the array.
bool is_differentiated(const Handle& array);

/// `value`, as a function of the operands alone. The rule may hold no array.
Handle marked(Handle value, Handles operands, std::shared_ptr<const Derivative> rule);

/// `rule` makes the `Derivative`, and is called only if one is being taken.
template <class Rule>
Term with_derivative(Handle value, std::initializer_list<Handle> operands, const Rule& rule) {
  if (!is_differentiating()) return value;
  return marked(std::move(value), operands, std::make_shared<const Derivative>(rule()));
}

inline Term without_derivative(Handle value, std::initializer_list<Handle> operands, const char* name) {
  return with_derivative(std::move(value), operands, [&] { return Derivative{name}; });
}

[[noreturn]] void throw_no_derivative(std::string_view name);

/// For work that leaves the graph, and whose results cannot be marked.
inline void refuse_derivative(const Handle& operand, std::string_view name) {
  if (is_differentiating() && is_differentiated(operand)) throw_no_derivative(name);
}

/// Either may be null, for zero.
Handle sum_of(Handle a, Handle b);

}  // namespace sinter::detail
