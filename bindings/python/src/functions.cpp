// The table's functions as Python's callables.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "call.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"

namespace sinter::detail::python {
namespace {

using dynamic::Function, dynamic::Value;

struct Callable {
  const Function& function;
  /// As NumPy's, those that make or convert arrays give no scalars.
  bool makes_scalars = !function.takes_device() || function.parameters[0].kind == dynamic::Kind::generator;
  const dynamic::Parameter* copy = function.parameter_named("copy");
};

/// The keywords that any function takes.
struct Output {
  nb::handle out, where;
};

std::string_view keyword_in(nb::handle name) { return nb::cast<std::string_view>(name); }

Value result_of(const Function& function, nb::handle arguments, nb::handle keywords, Output& output) {
  Call call(function);
  for (const nb::handle argument : nb::borrow<nb::tuple>(arguments)) call.add(argument);
  if (!keywords.is_valid()) return call.run();
  for (const auto [name, value] : nb::borrow<nb::dict>(keywords)) {
    const std::string_view keyword = keyword_in(name);
    if (keyword == "order" && function.takes_device()) continue;  // with no views, a new array's layout cannot be seen
    nb::handle* own = keyword == "out" ? &output.out : keyword == "where" && function.opcode ? &output.where : nullptr;
    if (own == nullptr) call.add(keyword, value);
    if (own != nullptr && !value.is_none()) *own = value;
  }
  return call.run();
}

Variable& target_in(nb::handle object, const Function& function) {
  if (Variable* target = object.is_valid() ? variable_in(object) : nullptr) return *target;
  throw dynamic::TypeError(std::string(function.name) + ": it can write only to a sinter array");
}

nb::object written_out(const Function& function, Value result, const Output& output) {
  Variable& target = target_in(output.out, function);
  update(target, [&](const Handle& before) {
    if (!output.where.is_valid()) return stored_into(before, result);
    Call call(dynamic::function_named("where"));
    call.add(output.where);
    call.add(result);
    call.add(output.out);
    return stored_into(before, call.run());
  });
  return nb::borrow(output.out);
}

bool copy_is_wanted(const Callable& callable, nb::handle keywords) {
  PyObject* given = keywords.is_valid() ? PyDict_GetItemString(keywords.ptr(), "copy") : nullptr;
  return given != nullptr ? PyObject_IsTrue(given) == 1 : callable.copy->spelled_default == "True";
}

nb::object called(nb::handle self, nb::handle arguments, nb::handle keywords) {
  const Callable& callable = nb::cast<const Callable&>(self);
  const Function& function = callable.function;
  const nb::handle first = nb::len(arguments) > 0 ? PyTuple_GET_ITEM(arguments.ptr(), 0) : nullptr;
  Output output;
  if (function.is_in_place()) {
    update(target_in(first, function),
           [&](const Handle& /*before*/) { return *result_of(function, arguments, keywords, output).get<Handle>(); });
    return nb::none();
  }
  Value result = result_of(function, arguments, keywords, output);
  if (output.out.is_valid() || output.where.is_valid()) return written_out(function, std::move(result), output);
  if (const Variable* given = callable.copy != nullptr && first.is_valid() ? variable_in(first) : nullptr) {
    if (given->array == *result.get<Handle>() && !copy_is_wanted(callable, keywords)) return nb::borrow(first);
  }
  const bool is_packed = !function.results.empty() && result.get<dynamic::List>() != nullptr;
  const nb::object object = object_of(std::move(result), callable.makes_scalars);
  return is_packed ? self.attr("_pack")(object) : object;
}

PyObject* call(PyObject* self, PyObject* arguments, PyObject* keywords) {
  return guarded([&] { return called(self, arguments, keywords); });
}

/// In a class, it is a method.
PyObject* as_method(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  return instance == nullptr || instance == Py_None ? Py_NewRef(self) : PyMethod_New(self, instance);
}

const PyType_Slot function_slots[] = {
    {Py_tp_call, reinterpret_cast<void*>(call)}, {Py_tp_descr_get, reinterpret_cast<void*>(as_method)}, {0, nullptr}};

}  // namespace

void bind_functions(nb::module_& module) {
  nb::class_<Callable>(module, "Function", nb::type_slots(function_slots))
      .def("__init__",
           [](Callable* self, std::string_view name) { new (self) Callable{dynamic::function_named(name)}; })
      .def_prop_ro("_doc", [](const Callable& self) { return self.function.doc; })
      .def_prop_ro("_signature", [](const Callable& self) { return self.function.signature(); })
      .def_prop_ro("_results", [](const Callable& self) { return self.function.results; });
  module.def("function_names", [] {
    nb::list names;
    for (const Function& function : dynamic::all_functions()) {
      if (!function.is_dressed) names.append(function.name);
    }
    return names;
  });
}

}  // namespace sinter::detail::python
