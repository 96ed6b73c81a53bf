// sinter._core. The package's Python code dresses it.

#include "dynamic/failure.hpp"
#include "objects.hpp"

namespace sinter::detail::python {
namespace {

/// Of the exception that is being handled, which is one of ours.
void raise_failure() {
  const dynamic::Failure failure = dynamic::current_failure();
  const nb::object error =
      package.exception_for(static_cast<int>(failure.status), nb::bytes(failure.message), failure.code);
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error&) {
    raise_failure();
  }
}

}  // namespace

void raise_current() noexcept {
  try {
    try {
      throw;
    } catch (const nb::python_error&) {
      throw;
    } catch (...) {
      raise_failure();
    }
  } catch (nb::python_error& error) {
    error.restore();
  } catch (...) {
    PyErr_NoMemory();
  }
}

}  // namespace sinter::detail::python

NB_MODULE(_core, module) {
  using namespace sinter::detail::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("__version__") = SINTER_VERSION;
  module.attr("max_rank") = sinter::max_rank;
  module.def("connect",
             [](nb::object array_class, nb::tuple dtypes, nb::object host_elements, nb::object exception_for) {
               const nb::module_ numpy = nb::module_::import_("numpy");
               package = {array_class.release(),
                          nb::object(numpy.attr("dtype")).release(),
                          nb::object(numpy.attr("generic")).release(),
                          dtypes.release(),
                          host_elements.release(),
                          exception_for.release()};
             });
  bind_runtime(module);
  bind_array(module);
  bind_functions(module);
  bind_test_hooks(module);
}
