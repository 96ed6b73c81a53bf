// Distributions beyond the uniform and the normal one. Each call takes its draws once its parameters have been checked.

#include <fmt/core.h>

#include <cmath>

#include "api/covariance.hpp"
#include "api/derivatives/marks.hpp"
#include "api/host.hpp"
#include "api/primitives.hpp"
#include "api/samplers.hpp"
#include "api/searching.hpp"
#include "sinter/error.hpp"
#include "sinter/linear_algebra.hpp"
#include "sinter/opencl/functions.hpp"
#include "sinter/random.hpp"
#include "sinter/special.hpp"

namespace sinter {
namespace detail {
namespace {

/// The values that a parameter may have.
struct Domain {
  const char* parameter;
  double least, most;
  bool is_whole = false;
};

struct Family {
  const char* name;
  Domain first, second;
};

constexpr double max_parameter = 3e38;
constexpr double min_parameter = 1e-37;
constexpr Domain no_parameter{"", 0, 0};
constexpr Family families[] = {
    {"uniform", {"low", -max_parameter, max_parameter}, {"high", -max_parameter, max_parameter}},
    {"normal", {"mean", -max_parameter, max_parameter}, {"sigma", 0, max_parameter}},
    {"exponential", {"scale", 0, max_parameter}, no_parameter},
    {"lognormal", {"mean", -max_parameter, max_parameter}, {"sigma", 0, max_parameter}},
    {"bernoulli", {"p", 0, 1}, no_parameter},
    {"gamma", {"form", 0, max_parameter}, {"scale", 0, max_parameter}},
    {"beta", {"a", min_parameter, max_parameter}, {"b", min_parameter, max_parameter}},
    {"chisquare", {"degrees", min_parameter, max_parameter}, no_parameter},
    {"noncentral_chisquare", {"degrees", min_parameter, max_parameter}, {"noncentrality", 0, 0x1p52}},
    {"standard_t", {"degrees", min_parameter, max_parameter}, no_parameter},
    {"poisson", {"mean", 0, 0x1p52}, no_parameter},
    {"binomial", {"n", 0, 0x1p53, true}, {"p", 0, 1}}};

/// A number is checked now, and an array when the draw is read.
Term checked_parameter(Operand& operand, const Family& family, const Domain& domain, DType type, const Shape& shape) {
  const auto fail = [name = family.name, domain](Bits /*value*/) {
    throw Error(fmt::format("{}: {} must {}lie in [{}, {}]", name, domain.parameter,
                            domain.is_whole ? "be whole, and " : "", domain.least, domain.most));
  };
  if (!operand.array) {
    const double value = to_real(operand.scalar);
    if (!(value >= domain.least && value <= domain.most) || (domain.is_whole && value != std::floor(value))) fail(0);
    return number_node(runtime::current_context(), type, operand.scalar, family.name);
  }
  if (broadcast_shapes(shape_of(operand.array), shape) != shape) {
    throw ShapeError(fmt::format("{}: the shape {} of {} does not broadcast to {}", family.name,
                                 to_string(shape_of(operand.array)), domain.parameter, to_string(shape)));
  }
  const Term values = cast(std::move(operand.array), type);
  const Term valid = values >= domain.least && values <= domain.most;
  return with_check(map(Opcode::positive, values), !(domain.is_whole ? valid && values == floor(values) : valid), fail);
}

std::string samplers_in(std::string_view real) {
  std::string text(sampler_text);
  for (size_t at = 0; (at = text.find("REAL", at)) != std::string::npos;) text.replace(at, 4, real);
  return text;
}

/// `name` is that of a function of samplers.cl.
Term by_rejection(std::string_view name, const Term& words, const Term& first, const Term& second) {
  static const std::string floats = samplers_in("float"), doubles = samplers_in("double");
  const bool is_single = first.type() == DType::f32;
  const UserFunction* sampler =
      define_function(first.type(), std::array{DType::u64, first.type(), first.type()}, "word, first, second",
                      fmt::format("return sample_{}_{}(word, first, second);", name, is_single ? "float" : "double"),
                      is_single ? floats : doubles);
  std::array<Operand, 3> operands{Handle(words), Handle(first), Handle(second)};
  return with_derivative(call_function(sampler, operands), {first, second},
                         [&] { return Derivative{fmt::format("a {} draw by that parameter", name)}; });
}

/// Of a parameter whose other axes broadcast to the shape.
int64_t last_extent(const Term& parameter, const Shape& shape, const char* caller) {
  check_shape(shape, caller);
  if (parameter.rank() == 0 || parameter.extent(-1) == 0 ||
      broadcast_shapes(axes_between(parameter.shape(), 0, parameter.rank() - 1), shape) != shape) {
    throw ShapeError(
        fmt::format("{}: the shape {} must have a last axis with elements, and before it axes that broadcast to {}",
                    caller, to_string(parameter.shape()), to_string(shape)));
  }
  return parameter.extent(-1);
}

/// For each random word, a place along the last axis. As integers the weights' running sum is exact, so a place with no
/// weight is never chosen.
Term weighted_places(const Term& weights, const Term& words, const char* caller) {
  const size_t last = weights.rank() - 1;
  const Term given = weights.as(working_type_on(weights.context(), DType::f64));
  const Term top = given.reduced(Reduction::max, -1, keepdims);
  const Term ends =
      scan(Combiner::sum, (given / top * (0x1p62 / static_cast<double>(given.extent(-1)))).as(DType::u64), last);
  const Term aims = map(Opcode::mul_hi, words, ends.along(last, -1));
  const Term places =
      last == 0 ? rank_among(ends, aims, Side::right) : (ends <= aims.extended(1)).reduced(Reduction::sum, -1);
  return with_check(places, !(given >= 0 && isfinite(given) && top > 0), [caller](Bits /*value*/) {
    throw Error(fmt::format("{}: the weights must be finite, not negative, and not all 0", caller));
  });
}

}  // namespace

}  // namespace detail

using detail::Handle, detail::Term, detail::by_rejection, detail::last_extent, detail::weighted_places;

Generator Generator::stream(std::uint64_t number) const {
  // SplitMix64's mixing is one to one, so the streams of a seed never share a key.
  const auto mixed = [](std::uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  };
  return Generator(mixed(mixed(seed_) + (number + 1) * 0x9E3779B97F4A7C15));
}

Handle Generator::draw_from(Distribution distribution, DType type, const Shape& shape, detail::Operand first,
                            detail::Operand second) {
  const detail::Family& family = detail::families[static_cast<size_t>(distribution)];
  detail::check_shape(shape, family.name);
  const Handle given = first.array ? first.array : second.array;
  const DeviceScope scope(detail::device_of(given));
  const bool counts = distribution == Distribution::bernoulli || distribution >= Distribution::poisson;
  const DType working = counts ? detail::working_type_on(runtime::current_context(), DType::f64) : type;
  const Term a = checked_parameter(first, family, family.first, working, shape);
  const Term b = checked_parameter(second, family, family.second, working, shape);
  const auto gamma_of = [&](const Term& form) {
    return by_rejection("gamma", draw(DType::u64, shape), form, form.filled({}, 1));
  };
  switch (distribution) {
    case Distribution::uniform: {
      const Term last = detail::map(Opcode::nextafter, b, a);
      return with_check(
          minimum(Term(draw_uniform(type, shape, 0, 1)) * (b - a) + a, last), !(a <= b && isfinite(b - a)),
          [](Bits /*value*/) { throw Error("uniform: low must not exceed high, and their distance must be finite"); });
    }
    case Distribution::normal: return Term(draw(type, shape)) * b + a;
    case Distribution::exponential: {
      // Every bit of the word counts, so the tail goes further than a uniform's 24 bits would take it.
      const Term words = draw(detail::unsigned_of_size(size_of(type)), shape);
      return (0 - Term(detail::map(type == DType::f64 ? Opcode::builtin_log : Opcode::log,
                                   (words.as(type) + 0.5) * std::ldexp(1.0, -8 * size_of(type))))) *
             a;
    }
    case Distribution::lognormal:
      return detail::map(type == DType::f64 ? Opcode::builtin_exp : Opcode::exp, Term(draw(type, shape)) * b + a);
    case Distribution::bernoulli: return (Term(draw_uniform(working, shape, 0, 1)) < a).as(type);
    case Distribution::gamma: return gamma_of(a) * b;
    case Distribution::chisquare: return 2 * gamma_of(0.5 * a);
    case Distribution::noncentral_chisquare: {
      const Term mean = 0.5 * b.as(detail::working_type_on(b.context(), DType::f64));
      const Term count = by_rejection("poisson", draw(DType::u64, shape), mean, mean);
      return 2 * gamma_of(0.5 * a + count.as(type));
    }
    case Distribution::standard_t: {
      const Term normal = draw(type, shape);
      return normal * sqrt(0.5 * a / gamma_of(0.5 * a));
    }
    default: return by_rejection(family.name, draw(DType::u64, shape), a, b).as(type);
  }
}

Handle Generator::draw_correlated(const Shape& shape, const Handle& mean, const Handle& covariance) {
  const DeviceScope scope(detail::device_of(mean));
  const int64_t size = detail::size_of(mean);
  if (detail::shape_of(mean).size() != 1 || detail::shape_of(covariance) != Shape{size, size}) {
    throw ShapeError(fmt::format("multivariate_normal: the shapes {} and {} are not those of a mean and its covariance",
                                 to_string(detail::shape_of(mean)), to_string(detail::shape_of(covariance))));
  }
  const DType type = mean->op.type;
  const std::vector<double> factor =
      detail::covariance_factor(Term(covariance).read<double>(), static_cast<size_t>(size), type);
  const Handle turned = detail::permute_dims(detail::upload_reals(current_device(), type, factor, {size, size}), none);
  const Term factors = without_derivative(
      turned, {covariance}, "multivariate_normal by its covariance: multiply normal draws by its cholesky");
  return Term(detail::matmul(draw(type, shape + Shape{size}), factors)) + Term(mean);
}

Handle Generator::draw_choice(const Handle& array, const Shape& shape, const Handle& weights) {
  const DeviceScope scope(detail::device_of(array));
  const Shape& whole = detail::shape_of(array);
  if (whole.empty() || whole[0] == 0)
    throw ShapeError(fmt::format("choice: the shape {} has nothing to choose from", to_string(whole)));
  if (!weights) return gather(Term(array), 0, draw_integers(DType::i64, shape, 0, whole[0]));
  if (detail::shape_of(weights) != Shape{whole[0]}) {
    throw ShapeError(fmt::format("choice: weights of shape {} do not suit the shape {}",
                                 to_string(detail::shape_of(weights)), to_string(whole)));
  }
  return gather(Term(array), 0, weighted_places(weights, draw(DType::u64, shape), "choice"));
}

// By the logarithms of gamma draws, which for a small alpha would all be 0.
Handle Generator::draw_shares(const Shape& shape, const Handle& alpha) {
  const DeviceScope scope(detail::device_of(alpha));
  const Shape whole = shape + Shape{last_extent(alpha, shape, "dirichlet")};
  const detail::Family family{
      "dirichlet", {"alpha", detail::min_parameter, detail::max_parameter}, detail::no_parameter};
  detail::Operand given = alpha;
  const Term forms = checked_parameter(given, family, family.first, alpha->op.type, whole);
  return detail::softmax(by_rejection("log_gamma", draw(DType::u64, whole), forms, forms), -1);
}

Handle Generator::draw_category(const Shape& shape, const Handle& weights) {
  const DeviceScope scope(detail::device_of(weights));
  last_extent(weights, shape, "categorical");
  return weighted_places(weights, draw(DType::u64, shape), "categorical").as(DType::i64);
}

Handle Generator::draw_permutation(const Handle& array) {
  const DeviceScope scope(detail::device_of(array));
  const Shape& whole = detail::shape_of(array);
  if (whole.empty()) throw ShapeError("permutation: the shape () has no axis");
  return gather(Term(array), 0, sort_order(Term(draw(DType::u64, {whole[0]}))));
}

}  // namespace sinter
