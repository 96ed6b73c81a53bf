#include <fmt/core.h>

#include "describe.hpp"

namespace sinter::detail::describe {
namespace {

using dynamic::Function, dynamic::Kind, dynamic::Parameter;

constexpr const char* python_opening = R"(# Written by the build, from the table of functions.

from collections.abc import Sequence
from os import PathLike
from typing import Any, Protocol, SupportsFloat, SupportsIndex

from numpy.typing import ArrayLike, DTypeLike

from sinter._array import Array
from sinter._core import Device
from sinter._errors import LinAlgError as LinAlgError
from sinter.random import Generator

class _Elementwise(Protocol):
    def __call__(self, *operands: ArrayLike, out: Array | None = None, where: ArrayLike = True) -> Array: ...
    def __getattr__(self, method: str) -> Any: ...

)";

std::string hint_for(Kind kind) {
  switch (kind) {
    case Kind::array:
    case Kind::operand: return "ArrayLike";
    case Kind::arrays: return "Sequence[ArrayLike] | Array";
    case Kind::flag: return "bool";
    case Kind::integer: return "SupportsIndex";
    case Kind::integers: return "SupportsIndex | Sequence[SupportsIndex]";
    case Kind::real: return "SupportsFloat";
    case Kind::number: return "SupportsFloat | complex";
    case Kind::text: return "str | PathLike[str]";
    case Kind::type: return "DTypeLike";
    case Kind::device: return "Device | str";
    case Kind::generator: return "Generator";
    default: return "Any";
  }
}

std::string result_hint(const Function& function) {
  if (function.is_in_place()) return "None";
  switch (function.result) {
    case Kind::nothing: return "None";
    case Kind::array: return "Array";
    case Kind::arrays:
      return function.results.empty() ? "tuple[Array, ...]" : function.results == "list" ? "list[Array]" : "Any";
    case Kind::flag: return "bool";
    case Kind::integer: return "int";
    case Kind::integers: return "tuple[int, ...]";
    case Kind::text: return "str";
    default: return "Any";
  }
}

std::string stub_of(const Function& function) {
  if (function.opcode) return fmt::format("{}: _Elementwise\n", short_name(function));
  std::string list;
  bool is_starred = false;
  for (const Parameter& each : function.parameters) {
    if (each.is_keyword_only && !is_starred) list += "*, ";
    is_starred = is_starred || each.is_keyword_only || each.is_variadic;
    const std::string hint = hint_for(each.is_variadic && each.kind == Kind::arrays ? Kind::array : each.kind);
    list += fmt::format("{}{}: {}{}{}{}, ", each.is_variadic ? "*" : "", each.name, hint,
                        each.spelled_default == "None" ? " | None" : "", each.spelled_default.empty() ? "" : " = ",
                        each.spelled_default);
  }
  // For `out`, and for NumPy's names of parameters.
  return fmt::format("def {}({}**_: Any) -> {}:\n    \"\"\"{}\"\"\"\n", short_name(function), list,
                     result_hint(function), function.doc);
}

}  // namespace

Files python_stubs() {
  Files files;
  for (const char* module : {"_functions", "fft", "image", "linalg", "ndimage"})
    files[fmt::format("{}.pyi", module)] = python_opening;
  for (const Function& function : dynamic::all_functions()) {
    const auto file = files.find((module_of(function).empty() ? "_functions" : module_of(function)) + ".pyi");
    if (file != files.end() && !function.is_dressed) file->second += stub_of(function);
  }
  return files;
}

}  // namespace sinter::detail::describe
