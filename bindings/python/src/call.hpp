#pragma once

// One call of a function of the table, with Python's objects.

#include "gil.hpp"

namespace sinter::detail::python {

/// The arguments of a call, and what must live until it has ended.
class Call {
 public:
  explicit Call(const dynamic::Function& function) : function_(function) {}

  void add(nb::handle object);
  void add(dynamic::Value value);
  void add(std::string_view keyword, nb::handle object);
  dynamic::Value run();

 private:
  dynamic::Value value_of(nb::handle object, dynamic::Kind kind, int depth = 0);
  dynamic::Value value_of_other(nb::handle object, dynamic::Kind kind, int depth);
  dynamic::Callback callback_of(nb::handle callable);

  const dynamic::Function& function_;
  /// Most calls have so few, and then allocate nothing.
  std::array<dynamic::Value, 3> few_;
  dynamic::List many_;
  size_t count_ = 0;
  std::vector<dynamic::Keyword> keywords_;
  std::vector<nb::object> kept_;
  Gil gil_;
};

// Most operands and subscripts are plain ones, and an operator is a third quicker if those need no `Call`.
/// An array, or one of Python's own numbers.
std::optional<dynamic::TypedOperand> plain_operand(nb::handle object);
/// Integers, slices and new axes.
std::optional<std::vector<Subscript>> plain_subscripts(nb::handle index);

/// A list becomes a tuple.
nb::object object_of(dynamic::Value value, bool makes_scalars = true);
nb::object object_of(Handle array, bool makes_scalars = true);

/// Gives `target` the value that `compute` makes of its present one. If another thread writes to it meanwhile, that is
/// done again, so no write is lost.
template <class Compute>
void update(Variable& target, const Compute& compute) {
  while (true) {
    const Handle before = target.array;
    Handle after = compute(before);
    if (target.array != before) continue;
    target.array = std::move(after);
    return;
  }
}

/// `target[...] = value`, under NumPy's rule for the kinds of `out`.
Handle stored_into(const Handle& target, dynamic::Value value);

/// For the slots of types, which must not throw.
template <class Action>
PyObject* guarded(const Action& action) noexcept {
  try {
    return nb::object(action()).release().ptr();
  } catch (...) {
    raise_current();
    return nullptr;
  }
}

}  // namespace sinter::detail::python
