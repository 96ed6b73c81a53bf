// Running work, loops, and users' own OpenCL C.

#include "sinter/evaluation.hpp"
#include "sinter/derivatives.hpp"
#include "sinter/opencl/devices.hpp"

#include <fmt/core.h>

#include <sstream>

#include "api/record.hpp"
#include "base/containers.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "eval/pending.hpp"
#include "sinter/loops.hpp"
#include "sinter/opencl/functions.hpp"

namespace sinter::detail::dynamic {
namespace {

/// Checks a body's result against the state, as a C++ compiler does. A weak number takes the state's type.
class State {
 public:
  State(std::string_view loop, const Handles& first) : loop_(loop) {
    for (const Handle& array : first) types_.push_back(type_of(array));
  }

  /// The state comes first among the items. Only if there are `outputs` may there be more.
  Handles next(Value result, Handles* outputs = nullptr) const {
    List items = as<List>({result, loop_, "the body's result"});
    if (items.size() < types_.size() || (items.size() > types_.size() && outputs == nullptr))
      throw TypeError(
          fmt::format("{}: the body turns a state of {} arrays into {}", loop_, types_.size(), items.size()));
    for (Value& item : std::span(items).subspan(types_.size()))
      outputs->push_back(as<Handle>({item, loop_, "an output"}));
    Handles arrays;
    for (const DType type : types_) {
      const auto item = as<TypedOperand>({items[arrays.size()], loop_, "the body's result"});
      const DType found = item.type.is_strong ? item.type.type : promote_weak(type, item.type.type);
      if (found != type) {
        throw TypeError(
            fmt::format("{}: the body turns a state of {} into one of {}", loop_, name_of(type), name_of(found)));
      }
      arrays.push_back(item.operand.array ? item.settled().array : full(type, {}, item.operand.scalar));
    }
    return arrays;
  }

 private:
  std::string_view loop_;
  std::vector<DType> types_;
};

Handles counted_loop(int64_t begin, int64_t end, const Callback& body, Handles first) {
  const State state("fori_loop", first);
  return fori_loop(
      begin, end,
      [&](Handle counter, const Handles& now) {
        return state.next(body({std::move(counter), now}));
      },
      std::move(first));
}

Handles conditional_loop(const Callback& condition, const Callback& body, Handles first) {
  const State state("while_loop", first);
  const auto holds = [&](const Handles& now) {
    Value answer = condition({now});
    return cast(as<Handle>({answer, "while_loop", "the condition's result"}), DType::boolean);
  };
  return while_loop(
      holds, [&](const Handles& now) { return state.next(body({now})); }, std::move(first));
}

Handles scanned(const Callback& body, Handles first, const Handles& inputs) {
  const State state("scan", first);
  const auto step = [&](const Handles& now, const Handles& rows) {
    Scanned result;
    result.first = state.next(body({now, rows}), &result.second);
    return result;
  };
  auto [last, stacked] = scan(step, std::move(first), inputs);
  append(last, stacked);
  return last;
}

DType real_type(DType type) {
  if (is_complex(type)) throw TypeError("OpenCL C has no complex numbers");
  return type;
}

Handle mapped_by(const std::string& names, const std::string& body, Argument types, DType result, Argument operands,
                 const std::string& helpers, Argument derivatives) {
  std::vector<DType> parameters;
  for (Value& type : as<List>(types)) parameters.push_back(real_type(as<DType>(types.with(type))));
  std::vector<Operand> all;
  for (Value& operand : as<List>(operands)) all.push_back(as<Operand>(operands.with(operand)));
  if (all.empty() || all.size() != parameters.size())
    throw TypeError(fmt::format("elementwise: there are {} operands for {} parameters", all.size(), parameters.size()));
  if (!all[0].array) all[0] = full(parameters[0], {}, all[0].scalar);
  std::vector<std::string> texts;
  for (Value& text : as<std::optional<List>>(derivatives).value_or(List()))
    texts.push_back(as<std::string>(derivatives.with(text)));
  const UserFunction* function = define_function(real_type(result), parameters, names, body, helpers);
  return call_function(
      texts.empty() ? function : with_partials(function, std::vector<std::string_view>(texts.begin(), texts.end())),
      all);
}

Handle reduced_by(const std::string& names, const std::string& body, DType type, Literal identity, RealArray x,
                  const Axes& axes, KeepDims keep, const std::string& helpers) {
  const UserFunction* function = define_function(real_type(type), std::array{type, type}, names, body, helpers);
  return reduce_by(function, identity.value, x, axes, keep);
}

Differentiable differentiable(const Callback& function, std::string_view caller) {
  return [&function, caller](const Handles& arguments) {
    Value results = function({arguments});
    return as<Handles>({results, caller, "the function's results"});
  };
}

Value as_lists(const ValuesAndSlopes& both) { return List{both.first, both.second}; }

Value with_pullback(const Callback& function, Handles primals) {
  auto made = vjp(differentiable(function, "vjp"), std::move(primals));
  const Callback pullback = [untyped = std::move(made.second)](List arguments) -> Value {
    return untyped(as<Handles>({arguments.at(0), "vjp", "the cotangents"}));
  };
  return List{made.first, pullback};
}

}  // namespace

Functions evaluation_functions() {
  return {
      {"eval(*arrays)", "Starts computing the arrays together, and does not wait. No program needs it to be correct.",
       +[](const Handles& arrays) { eval(lazy::addresses_of(arrays)); }},
      {"sync()", "Waits until the work that has been started is done.", sync},
      {"explain(*arrays)", "The kernels that `eval` would launch, and why each cut was made. It runs nothing.",
       +[](const Handles& arrays) { return explain(lazy::addresses_of(arrays)); }},
      {"array_str(x)", "The array as NumPy prints it. It waits.",
       +[](const Handle& x) {
         std::ostringstream text;
         print(text, x);
         return text.str();
       }},
      {"reset_stats()", "Sets the counters to zero, and the peak to what is in use.", reset_stats},
      {"release_cached_resources()", "Frees pooled memory, and built kernels.", release_cached_resources},
      {"fori_loop(lower, upper, body, state)", "`state = body(i, state)` for each `i`. The body is recorded once.",
       counted_loop},
      {"while_loop(condition, body, state)", "`state = body(state)` for as long as `condition(state)` holds.",
       conditional_loop},
      {"scan(body, state, inputs)",
       "`body(state, rows)` along the inputs' first axis. It gives the next state and then its outputs, which are "
       "stacked.",
       scanned},
      {"value_and_grad(function, primals, needs_value=True)",
       "The function's results, and the gradient of the first by each of its arguments.",
       +[](const Callback& function, Handles primals, bool needs_value) {
         return as_lists(value_and_grad(differentiable(function, "grad"), std::move(primals), needs_value));
       }},
      {"jvp(function, primals, tangents)", "The function's results, and their tangents.",
       +[](const Callback& function, Handles primals, const Handles& tangents) {
         return as_lists(jvp(differentiable(function, "jvp"), std::move(primals), tangents));
       }},
      {"vjp(function, primals)",
       "The function's results; and for Python, a function from their cotangents to the arguments'.", with_pullback},
      {"stop_gradient(x)", "The same values, as a constant.", stop_gradient},
      {"elementwise(names, body, types, dtype, *operands, helpers='', derivatives=None)",
       "Applies a function in OpenCL C, which fuses like any other. Operands are converted to `types`.", mapped_by},
      {"reduction(names, body, dtype, identity, x, axis=None, *, keepdims=False, helpers='')",
       "Reduces with an associative function in OpenCL C, in row-major order.", reduced_by},
  };
}

}  // namespace sinter::detail::dynamic
