#pragma once

// What Python's objects hold, and what the extension knows of the package around it.

#include <nanobind/nanobind.h>

#include "dynamic/function.hpp"

namespace sinter::detail::python {

namespace nb = nanobind;

/// A variable: a write gives it a new value, which all its names then see.
struct Variable {
  Handle array;
  /// NumPy would have made a scalar here, which `+=` does not change but replaces.
  bool is_scalar = false;
  /// NumPy might have made a view here.
  bool is_part = false;
};

/// These objects are never released, since arrays may outlive the module.
struct Package {
  /// `sinter.Array`, and NumPy's `dtype` and `generic`.
  nb::handle array_class, dtype_class, scalar_class;
  /// In the order of `DType`.
  nb::handle dtypes;
  /// Gives an object's elements as a contiguous NumPy array.
  nb::handle host_elements;
  /// Gives the exception for a `Failure`.
  nb::handle exception_for;
};
inline Package package;

/// Null for any other object. Throws for an array that has no value.
Variable* variable_in(nb::handle object);
nb::object new_array(Variable variable);

/// Sets Python's error from the exception that is being handled.
void raise_current() noexcept;

void bind_array(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_runtime(nb::module_& module);
void bind_test_hooks(nb::module_& module);

}  // namespace sinter::detail::python
