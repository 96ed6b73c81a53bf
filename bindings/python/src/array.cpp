// The part of `sinter.Array` that must be quick: its operators and subscripts.

#include <nanobind/ndarray.h>

#include "api/complex.hpp"
#include "call.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/evaluation.hpp"
#include "sinter/opencl/interop.hpp"

namespace sinter::detail::python {
namespace {

using dynamic::Function, dynamic::Value;

template <Cure name>
const Function& named() {
  static const Function& function = dynamic::function_named(name.text);
  return function;
}

Variable& variable_of(nb::handle self) {
  if (Variable* variable = variable_in(self)) return *variable;
  throw dynamic::TypeError("it is no sinter array");
}

Handle array_in(nb::handle self) { return variable_of(self).array; }

/// Whether an operator should leave the other operand to that one's own.
bool is_foreign(nb::handle other) {
  PyObject* const raw = other.ptr();
  if (variable_in(other) || PyFloat_Check(raw) || PyLong_Check(raw) || PyComplex_Check(raw)) return false;
  return !PyList_Check(raw) && !PyTuple_Check(raw) && !PyRange_Check(raw) && !nb::hasattr(other, "__array__") &&
         PyObject_CheckBuffer(raw) == 0;
}

template <class... Objects>
Handle result_of(const Function& function, Objects... objects) {
  Call call(function);
  (call.add(nb::handle(objects)), ...);
  return std::move(*call.run().get<Handle>());
}

/// Null if an operand is foreign.
Handle combination(const Function& function, nb::handle a, nb::handle b) {
  std::optional<dynamic::TypedOperand> left = plain_operand(a);
  std::optional<dynamic::TypedOperand> right = plain_operand(b);
  if (!left || !right || !function.opcode) return is_foreign(a) || is_foreign(b) ? nullptr : result_of(function, a, b);
  std::array both{std::move(*left), std::move(*right)};
  return waiting([&] { return dynamic::apply_typed(*function.opcode, both); });
}

nb::object combined(const Function& function, nb::handle a, nb::handle b) {
  Handle result = combination(function, a, b);
  return result ? object_of(std::move(result)) : nb::not_implemented();
}

nb::object combined_in_place(const Function& function, nb::handle self, nb::handle other) {
  Variable& target = variable_of(self);
  if (target.is_scalar || is_foreign(other)) return combined(function, self, other);
  update(target, [&](const Handle& before) { return stored_into(before, combination(function, self, other)); });
  return nb::borrow(self);
}

template <Cure name>
PyObject* unary(PyObject* self) {
  return guarded([&] { return object_of(result_of(named<name>(), self)); });
}

template <Cure name, auto combine = combined>
PyObject* binary(PyObject* a, PyObject* b) {
  return guarded([&] { return combine(named<name>(), a, b); });
}

template <auto combine>
PyObject* power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? binary<"pow", combine>(base, exponent) : nb::not_implemented().release().ptr();
}

PyObject* compare(PyObject* a, PyObject* b, int comparison) {
  // In the order of Py_LT to Py_GE.
  constexpr std::array all{binary<"less">,      binary<"less_equal">, binary<"equal">,
                           binary<"not_equal">, binary<"greater">,    binary<"greater_equal">};
  return all[static_cast<size_t>(comparison)](a, b);
}

Handle with_subscripts(Call& call, nb::handle index) {
  if (!PyTuple_Check(index.ptr())) call.add(index);
  for (Py_ssize_t i = 0; PyTuple_Check(index.ptr()) && i < PyTuple_GET_SIZE(index.ptr()); ++i)
    call.add(nb::handle(PyTuple_GET_ITEM(index.ptr(), i)));
  return std::move(*call.run().get<Handle>());
}

Handle part_at(const Handle& array, nb::handle index) {
  if (const auto plain = plain_subscripts(index))
    return waiting([&] { return subscript(masked::settled(array), *plain); });
  Call call(named<"subscript">());
  call.add(array);
  return with_subscripts(call, index);
}

Handle written_at(const Handle& array, nb::handle index, nb::handle value) {
  std::optional<dynamic::TypedOperand> operand = plain_operand(value);
  if (const auto plain = operand ? plain_subscripts(index) : std::nullopt)
    return waiting([&] { return assign(masked::settled(array), *plain, operand->settled()); });
  Call call(named<"assign">());
  call.add(array);
  call.add(value);
  return with_subscripts(call, index);
}

PyObject* get_item(PyObject* self, PyObject* index) {
  return guarded([&] {
    nb::object part = object_of(part_at(array_in(self), index));
    nb::inst_ptr<Variable>(part)->is_part = true;
    return part;
  });
}

int set_item(PyObject* self, PyObject* index, PyObject* value) {
  const nb::object done = nb::steal(guarded([&] {
    Variable& target = variable_of(self);
    if (value == nullptr) throw Error("an array's elements cannot be deleted: use delete");
    // From 3.14 on, a named object may have just one reference too.
    if (PY_VERSION_HEX < 0x030e0000 && target.is_part && Py_REFCNT(self) == 1)
      throw dynamic::TypeError("a slice is a value and no view, so a[i][j] = x would be lost: write a[i, j] = x");
    update(target, [&](const Handle& before) { return written_at(before, index, value); });
    return nb::none();
  }));
  return done.is_valid() ? 0 : -1;
}

template <class Signature>
PyType_Slot slot(int number, Signature* function) {
  return {number, reinterpret_cast<void*>(function)};
}

#define SINTER_OPERATOR(place, name) \
  slot(Py_nb_##place, binary<name>), slot(Py_nb_inplace_##place, binary<name, combined_in_place>)

const PyType_Slot array_slots[] = {SINTER_OPERATOR(add, "add"),
                                   SINTER_OPERATOR(subtract, "subtract"),
                                   SINTER_OPERATOR(multiply, "multiply"),
                                   SINTER_OPERATOR(true_divide, "divide"),
                                   SINTER_OPERATOR(floor_divide, "floor_divide"),
                                   SINTER_OPERATOR(remainder, "remainder"),
                                   SINTER_OPERATOR(matrix_multiply, "matmul"),
                                   SINTER_OPERATOR(and, "bitwise_and"),
                                   SINTER_OPERATOR(or, "bitwise_or"),
                                   SINTER_OPERATOR(xor, "bitwise_xor"),
                                   SINTER_OPERATOR(lshift, "bitwise_left_shift"),
                                   SINTER_OPERATOR(rshift, "bitwise_right_shift"),
                                   slot(Py_nb_power, power<combined>),
                                   slot(Py_nb_inplace_power, power<combined_in_place>),
                                   slot(Py_nb_negative, unary<"negative">),
                                   slot(Py_nb_positive, unary<"positive">),
                                   slot(Py_nb_absolute, unary<"abs">),
                                   slot(Py_nb_invert, unary<"bitwise_invert">),
                                   slot(Py_tp_richcompare, compare),
                                   slot(Py_mp_subscript, get_item),
                                   slot(Py_mp_ass_subscript, set_item),
                                   {0, nullptr}};

#undef SINTER_OPERATOR

Handle settled_in(nb::handle self) {
  const Handle array = array_in(self);
  return dynamic::is_masked(array) ? waiting([&] { return masked::settled(array); }) : array;
}

/// The array's memory on its device, for DLPack. Holding the value keeps later writes out of that memory.
nb::ndarray<nb::array_api, nb::ro> lent(nb::handle self, int device_number) {
  using Held = std::pair<Handle, Loan>;
  const Handle array = settled_in(self);
  const DType type = dynamic::type_of(array);
  Held* held =
      waiting([&] {
        const Handle elements = is_complex(type) ? interleaved(array) : array;
        auto loan = std::make_unique<Held>(elements, Loan({LaunchArgument::Kind::array, {}, true, false, &elements}));
        sync();
        return loan;
      }).release();
  const nb::capsule owner(held, [](void* loan) noexcept { delete static_cast<Held*>(loan); });
  using Code = nb::dlpack::dtype_code;
  const Code code = is_complex(type)    ? Code::Complex
                    : is_inexact(type)  ? Code::Float
                    : is_signed(type)   ? Code::Int
                    : is_unsigned(type) ? Code::UInt
                                        : Code::Bool;
  const std::vector<size_t> shape(shape_of(array).begin(), shape_of(array).end());
  constexpr int opencl_device = 4;
  return {held->second.get(),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1},
          opencl_device,
          device_number};
}

}  // namespace

Variable* variable_in(nb::handle object) {
  if (!object.type().is(package.array_class)) return nullptr;
  if (nb::inst_ready(object)) return nb::inst_ptr<Variable>(object);
  runtime::check_not_forked();
  throw dynamic::TypeError("this array has no value: make arrays with functions such as asarray");
}

nb::object new_array(Variable variable) {
  nb::object object = nb::inst_alloc(package.array_class);
  new (nb::inst_ptr<Variable>(object)) Variable(std::move(variable));
  nb::inst_mark_ready(object);
  return object;
}

void bind_array(nb::module_& module) {
  nb::class_<Variable>(module, "Array", nb::type_slots(array_slots), nb::is_weak_referenceable())
      .def_prop_ro(
          "dtype",
          [](nb::handle self) -> nb::object {
            return package.dtypes[static_cast<int>(dynamic::type_of(array_in(self)))];
          },
          "The element type.")
      .def_prop_ro(
          "shape", [](nb::handle self) { return object_of(shape_of(settled_in(self))); }, "The extent of each axis.")
      .def_prop_ro(
          "ndim",
          [](nb::handle self) {
            const Handle array = array_in(self);
            return dynamic::is_masked(array) ? 1 : shape_of(array).size();
          },
          "The count of axes.")
      .def_prop_ro(
          "size", [](nb::handle self) { return size_of(settled_in(self)); }, "The count of elements.")
      .def_prop_ro(
          "device", [](nb::handle self) { return device_of(array_in(self)); }, "Where it lives.")
      .def("_read",
           [](nb::handle self, const nb::ndarray<nb::c_contig>& host) {
             const Handle array = array_in(self);
             waiting([&] { return dynamic::download_into(array, host.data(), host.nbytes()), true; });
           })
      .def("_become", [](nb::handle self, nb::handle other) { variable_of(self).array = array_in(other); })
      .def("_as_part",
           [](nb::handle self) {
             variable_of(self).is_part = true;
             return self;
           })
      .def("_lend", lent);
}

}  // namespace sinter::detail::python
