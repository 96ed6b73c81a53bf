#include "sinter/special.hpp"

#include <cmath>
#include <numbers>

#include "api/complex.hpp"
#include "api/derivatives/marks.hpp"
#include "api/term.hpp"
#include "sinter/derivatives.hpp"
#include "sinter/random.hpp"

namespace sinter::detail {
namespace {

/// Calls `work` with the array in the floating type to compute in.
template <class Work>
Handle in_floats(Handle array, Work work) {
  const DType type = to_quotient(array->op.type);
  const DType working = working_type_on(array->context, type);
  return work(Term(std::move(array)).as(working)).as(type);
}

}  // namespace

Handle erfinv(Handle array) {
  return in_floats(std::move(array), [](const Term& x) {
    const Term rough = Term(normal_quantile(0.5 * (1 - abs(x)))) * (-std::numbers::sqrt2 / 2);
    // Near 0 the difference from 1 has lost digits, which one of Newton's steps gives back.
    const Term refined = rough - (erf(rough) - abs(x)) * exp(rough * rough) / (2 * std::numbers::inv_sqrtpi);
    const auto forward = [](const Handles& /*operands*/, const Term& result, const Handles& tangents) -> Handle {
      return Term(tangents[0]) * (exp(result * result) / (2 * std::numbers::inv_sqrtpi));
    };
    return with_derivative(copysign(choose(abs(x) < 0.5, refined, rough), x), {x}, [&] {
      return Derivative{"erfinv", forward};
    });
  });
}

Handle expit(Handle array) {
  return in_floats(std::move(array), [](const Term& x) {
    // Its own ops would divide infinity by infinity.
    const auto forward = [](const Handles& /*operands*/, const Term& result, const Handles& tangents) -> Handle {
      return Term(tangents[0]) * (result * (1 - result));
    };
    return with_derivative(1 / (1 + exp(-x)), {x}, [&] { return Derivative{"expit", forward}; });
  });
}

Handle sinc(Handle array) {
  return in_floats(std::move(array),
                   [](const Term& x) { return choose(abs(x) < 1e-10, 1, sinpi(x) / (std::numbers::pi * x)); });
}

Handle nan_to_num(Handle array, double nan, std::optional<double> above, std::optional<double> below) {
  const DType type = array->op.type;
  if (is_complex(type))
    return make_pair(nan_to_num(part_of(array, 0), nan, above, below),
                     nan_to_num(part_of(array, 1), nan, above, below));
  if (!is_inexact(type)) return array;
  const double most = real_of_bits(type, highest_value(type) - 1);
  const Term x = std::move(array);
  return choose(is_nan(x), nan,
                choose(x == infinity, above.value_or(most), choose(x == -infinity, below.value_or(-most), x)));
}

Handle logsumexp(Handle array, const Axes& axes, KeepDims keep) {
  return in_floats(std::move(array), [&](const Term& x) {
    const Shape shape = reduced_shape(x.shape(), axes, keep);
    if (x.size() == 0) return x.filled(shape, -infinity);
    Term top = x.reduced(Reduction::max, axes, keepdims);
    top = stop_gradient(choose(isfinite(top), top, 0));
    return (log(exp(x - top).reduced(Reduction::sum, axes, keepdims)) + top).reshaped(shape);
  });
}

Handle softmax(Handle array, const Axes& axes) {
  return in_floats(std::move(array), [&](const Term& x) {
    if (x.size() == 0) return x;
    const Term weights = exp(x - Term(stop_gradient(x.reduced(Reduction::max, axes, keepdims))));
    return weights / weights.reduced(Reduction::sum, axes, keepdims);
  });
}

}  // namespace sinter::detail
