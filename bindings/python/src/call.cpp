#include "call.hpp"

#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include "api/scalars.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/random.hpp"

namespace sinter::detail::python {
namespace {

using dynamic::Kind, dynamic::List, dynamic::Literal, dynamic::Value;

nb::object checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

/// One beyond 64 bits serves as a float, and fits no integer type.
Scalar integer_in(nb::handle integer) {
  int side = 0;
  const long long value = PyLong_AsLongLongAndOverflow(integer.ptr(), &side);
  if (side == 0) return value;
  const unsigned long long large = PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  Scalar beyond = side < 0 ? Scalar(INT64_MIN) : Scalar(UINT64_MAX);
  beyond.is_real = true;
  beyond.real = PyFloat_AS_DOUBLE(checked(PyNumber_Float(integer.ptr())).ptr());
  return beyond;
}

std::optional<Literal> number_in(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyFloat_Check(raw)) return Literal{PyFloat_AS_DOUBLE(raw), DType::f64};
  if (PyLong_Check(raw)) return Literal{integer_in(object), PyBool_Check(raw) ? DType::boolean : DType::i64};
  if (!PyComplex_Check(raw)) return std::nullopt;
  return Literal{std::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw)), DType::c128};
}

slice::Bound bound_in(PyObject* end) {
  if (end == Py_None) return none;
  const Py_ssize_t value = PyNumber_AsSsize_t(end, nullptr);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

slice slice_in(PyObject* object) {
  const auto* part = reinterpret_cast<PySliceObject*>(object);
  return {bound_in(part->start), bound_in(part->stop), bound_in(part->step)};
}

/// NumPy's `float64` is a float too, but has a type of its own.
bool is_plain_number(PyObject* object) {
  return PyFloat_CheckExact(object) || PyLong_Check(object) || PyComplex_CheckExact(object);
}

/// Anything that NumPy takes for a type.
DType type_in(nb::handle object) {
  const nb::object dtype =
      nb::isinstance(object, package.dtype_class) ? nb::borrow(object) : package.dtype_class(object);
  const auto all = nb::borrow<nb::tuple>(package.dtypes);
  for (const bool needs_equality : {false, true}) {
    for (size_t i = 0; i < all.size(); ++i) {
      if (needs_equality ? dtype.equal(all[i]) : dtype.is(all[i])) return static_cast<DType>(i);
    }
  }
  throw dynamic::TypeError(fmt::format("sinter has no element type {}", nb::str(dtype).c_str()));
}

/// One of NumPy's, which has a type of its own.
Literal scalar_in(nb::handle scalar) {
  static const nb::handle dtype_name = nb::str("dtype").release();
  const DType type = type_in(scalar.attr(dtype_name));
  if (is_complex(type)) return {number_in(scalar.attr("item")())->value, type, false};
  if (is_inexact(type)) return {PyFloat_AsDouble(scalar.ptr()), type, false};
  return {integer_in(checked(PyNumber_Long(scalar.ptr()))), type, false};
}

/// The file system's encoding is UTF-8, and keeps the bytes of a name that is not.
std::string text_in(nb::handle text) {
  const nb::object bytes = checked(PyUnicode_EncodeFSDefault(text.ptr()));
  return {PyBytes_AS_STRING(bytes.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
}

}  // namespace

void Call::add(Value value) {
  if (count_ == few_.size()) many_.assign(std::make_move_iterator(few_.begin()), std::make_move_iterator(few_.end()));
  (count_ < few_.size() ? few_[count_] : many_.emplace_back()) = std::move(value);
  ++count_;
}

void Call::add(nb::handle object) {
  const dynamic::Parameter* parameter = function_.parameter_at(count_);
  add(value_of(object, parameter != nullptr ? parameter->kind : Kind::anything));
}

void Call::add(std::string_view keyword, nb::handle object) {
  const dynamic::Parameter* parameter = function_.parameter_named(keyword);
  keywords_.push_back({keyword, parameter != nullptr ? value_of(object, parameter->kind) : Value()});
}

Value Call::run() {
  const std::span<Value> positional = many_.empty() ? std::span<Value>(few_).first(count_) : many_;
  return waiting(gil_, [&] { return function_(positional, keywords_); });
}

Value Call::value_of(nb::handle object, Kind kind, int depth) {
  PyObject* const raw = object.ptr();
  if (const Variable* variable = variable_in(object)) return variable->array;
  if (is_plain_number(raw)) return *number_in(object);
  if (raw == Py_None) return none;
  if (raw == Py_Ellipsis) return ellipsis;
  return PySlice_Check(raw) ? slice_in(raw) : value_of_other(object, kind, depth);
}

Value Call::value_of_other(nb::handle object, Kind kind, int depth) {
  PyObject* const raw = object.ptr();
  if (kind == Kind::type) return type_in(object);
  if (PyTuple_Check(raw) || PyList_Check(raw)) {
    dynamic::check_depth(depth);
    List items;
    for (const nb::handle item : object) items.push_back(value_of(item, Kind::anything, depth + 1));
    return items;
  }
  if (PyUnicode_Check(raw)) return text_in(object);
  if (nb::isinstance(object, package.scalar_class)) return scalar_in(object);
  if (const std::optional<Literal> number = number_in(object)) return *number;
  if (nb::isinstance<Generator>(object)) return nb::cast<Generator*>(object);
  if (nb::isinstance<Device>(object)) return nb::cast<Device>(object);
  if (nb::isinstance(object, package.dtype_class)) return type_in(object);
  if (kind == Kind::text) return text_in(nb::module_::import_("os").attr("fsdecode")(object));
  if (kind == Kind::body && PyCallable_Check(raw) != 0) return callback_of(object);

  const nb::object& host = kept_.emplace_back(package.host_elements(object));
  const auto elements = nb::cast<nb::ndarray<nb::ro, nb::c_contig>>(host);
  const Shape shape = std::vector(elements.shape_ptr(), elements.shape_ptr() + elements.ndim());
  return dynamic::Upload{[type = type_in(host.attr("dtype")), shape, data = elements.data(),
                          bytes = elements.nbytes()] { return dynamic::upload_bytes(type, shape, data, bytes); }};
}

dynamic::Callback Call::callback_of(nb::handle callable) {
  return [this, callable](List arguments) {
    gil_.finish();
    const nb::object& result = kept_.emplace_back(callable(*object_of(std::move(arguments))));
    return value_of(nb::handle(result), Kind::anything);
  };
}

std::optional<dynamic::TypedOperand> plain_operand(nb::handle object) {
  if (const Variable* variable = variable_in(object))
    return {{variable->array, {dynamic::type_of(variable->array), true}}};
  if (!is_plain_number(object.ptr())) return std::nullopt;
  const Literal number = *number_in(object);
  return {{number.value, {number.type, false}}};
}

std::optional<std::vector<Subscript>> plain_subscripts(nb::handle index) {
  PyObject* whole = index.ptr();
  const bool is_tuple = PyTuple_Check(whole);
  const std::span items(is_tuple ? PySequence_Fast_ITEMS(whole) : &whole, is_tuple ? nb::len(index) : 1);
  std::vector<Subscript> subscripts;
  subscripts.reserve(items.size());
  for (PyObject* item : items) {
    if (PyLong_CheckExact(item)) {
      subscripts.emplace_back(bound_in(item).value);
    } else if (PySlice_Check(item)) {
      subscripts.emplace_back(slice_in(item));
    } else if (item == Py_None) {
      subscripts.emplace_back(newaxis);
    } else {
      return std::nullopt;
    }
  }
  return subscripts;
}

nb::object object_of(Handle array, bool makes_scalars) {
  const bool is_scalar = makes_scalars && shape_of(array).empty() && !dynamic::is_masked(array);
  return new_array({std::move(array), is_scalar});
}

nb::object object_of(Value value, bool makes_scalars) {
  if (auto* array = value.get<Handle>()) return object_of(std::move(*array), makes_scalars);
  if (auto* items = value.get<List>()) {
    nb::list objects;
    for (Value& item : *items) objects.append(object_of(std::move(item), makes_scalars));
    return nb::tuple(objects);
  }
  if (auto* callback = value.get<dynamic::Callback>()) {
    return nb::cpp_function([function = std::move(*callback)](nb::handle arrays) {
      List all;
      for (const nb::handle array : arrays)
        all.emplace_back(variable_in(array) != nullptr ? variable_in(array)->array
                                                       : throw nb::type_error("it takes arrays"));
      for (Value& array : all) array = masked::settled(*array.get<Handle>());
      return object_of(waiting([&] { return function({all}); }));
    });
  }
  if (const auto* text = value.get<std::string>())
    return checked(PyUnicode_DecodeFSDefaultAndSize(text->data(), std::ssize(*text)));
  const auto* number = value.get<Literal>();
  if (number == nullptr) return nb::none();
  if (number->type == DType::boolean) return nb::bool_(number->value.bits != 0);
  return number->value.is_real ? nb::cast(number->value.real) : nb::cast(static_cast<int64_t>(number->value.bits));
}

Handle stored_into(const Handle& target, Value value) {
  static const dynamic::Function& store = dynamic::function_named("store");
  std::array<Value, 2> both{target, std::move(value)};
  return waiting([&] { return std::move(*store(both).get<Handle>()); });
}

}  // namespace sinter::detail::python
