#include "sinter/random.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/manipulation.hpp"
#include "sinter/sobol.hpp"

namespace sinter::detail {

using dynamic::Argument, dynamic::as, dynamic::Literal, dynamic::RealArray, dynamic::type_of, dynamic::TypeError;

/// A generator's draws, with NumPy's order of parameters.
struct Draws {
  using Distribution = Generator::Distribution;
  using Size = std::optional<Shape>;
  using Type = std::optional<DType>;

  static DType float_type(Type type) {
    if (type && !is_float(*type)) throw TypeError(fmt::format("such draws are floats, and not {}", name_of(*type)));
    return type.value_or(DType::f64);
  }

  template <Distribution distribution>
  static Handle with_two(Generator* self, Operand a, Operand b, Size size, Type given) {
    const auto shape_in = [](const Operand& operand) { return operand.array ? shape_of(operand.array) : Shape(); };
    const Shape shape = size ? *size : broadcast_all(std::array{shape_in(a), shape_in(b)});
    const bool counts = distribution == Distribution::poisson || distribution == Distribution::binomial;
    const DType type = distribution == Distribution::bernoulli ? given.value_or(DType::boolean)
                       : counts                                ? given.value_or(DType::i64)
                                                               : float_type(given);
    if (is_complex(type) || a.scalar.imaginary != 0 || b.scalar.imaginary != 0)
      throw TypeError("draws are not complex");
    if (!a.array && !b.array && distribution == Distribution::uniform)
      return self->draw_uniform(type, shape, to_real(a.scalar), to_real(b.scalar));
    if (!a.array && !b.array && distribution == Distribution::normal) {
      const bool is_standard = to_real(a.scalar) == 0 && to_real(b.scalar) == 1;
      return is_standard ? self->draw_normal(type, shape)
                         : self->draw_normal(type, shape, to_real(a.scalar), to_real(b.scalar));
    }
    return self->draw_from(distribution, type, shape, std::move(a), std::move(b));
  }

  template <Distribution distribution>
  static Handle with_one(Generator* self, Operand a, Size size, Type type) {
    return with_two<distribution>(self, std::move(a), Scalar(), size, type);
  }

  template <Distribution distribution, int first, int second>
  static Handle standard(Generator* self, Size size, Type type) {
    return with_two<distribution>(self, Scalar(first), Scalar(second), size, type);
  }

  static Handle integers(Generator* self, Literal low, std::optional<Literal> high, Size size, Type type,
                         bool endpoint) {
    if (!high) high = std::exchange(low, Literal{0, DType::i64});
    if (low.value.is_real || high->value.is_real || (type && is_inexact(*type)))
      throw TypeError("integers: the bounds and dtype must be integers of at most 64 bits");
    Scalar end = high->value;
    if (endpoint && end.bits == UINT64_MAX && !end.negative)
      throw OverflowError("integers: high must be below 2^64 - 1");
    if (endpoint) end = end.negative ? Scalar(static_cast<int64_t>(end.bits) + 1) : Scalar(end.bits + 1);
    return self->draw_integers(type.value_or(DType::i64), size.value_or(Shape()), low.value, end);
  }

  /// A count stands for the numbers below it.
  static Handle population(const Argument& given) {
    if (!given.value.get<Literal>()) return as<Handle>(given);
    const auto count = as<int64_t>(given);
    if (count < 0) throw ShapeError(fmt::format("{}: the count {} is negative", given.function, count));
    return arange(DType::i64, 0, count, 1);
  }

  static Handle permutation(Generator* self, Argument x) { return self->draw_permutation(population(x)); }

  static Handle choice(Generator* self, Argument given, Size size, bool replaces, std::optional<RealArray> weights) {
    const Handle from = population(given);
    const Shape shape = size.value_or(Shape());
    if (replaces) return self->draw_choice(from, shape, weights ? weights->array : nullptr);
    if (weights) throw Error("choice: it takes weights only with replacement");
    check_shape(shape, "choice");
    const Term order = self->draw_permutation(from);
    if (element_count(shape) > order.shape()[0])
      throw Error(fmt::format("choice: {} cannot be taken from {} without replacement", element_count(shape),
                              order.shape()[0]));
    return order.along(0, slice(element_count(shape))).reshaped(shape + axes_between(order.shape(), 1));
  }

  /// With no size, there is a draw for each row of the parameter.
  static Shape rows_of(const Handle& parameter, const Size& size) {
    const Shape& own = shape_of(parameter);
    return size.value_or(axes_between(own, 0, std::max<size_t>(own.size(), 1) - 1));
  }

  static Handle dirichlet(Generator* self, RealArray alpha, Size size) {
    return self->draw_shares(rows_of(alpha, size), cast(alpha, is_float(type_of(alpha)) ? type_of(alpha) : DType::f64));
  }

  static Handle categorical(Generator* self, RealArray weights, Size size) {
    return self->draw_category(rows_of(weights, size), weights);
  }

  static Handle correlated(Generator* self, RealArray mean, RealArray covariance, Size size) {
    const DType common = promote(type_of(mean), type_of(covariance));
    const DType type = is_float(common) ? common : DType::f64;
    return self->draw_correlated(size.value_or(Shape()), cast(mean, type), cast(covariance, type));
  }
};

dynamic::Functions dynamic::random_functions() {
  using Of = Draws::Distribution;
  return {
      {"Generator.random(self, size=None, dtype=None, *, device=None)", "Uniform in [0, 1).",
       Draws::standard<Of::uniform, 0, 1>},
      {"Generator.uniform(self, low=0.0, high=1.0, size=None, dtype=None, *, device=None)", "Uniform in [low, high).",
       Draws::with_two<Of::uniform>},
      {"Generator.standard_normal(self, size=None, dtype=None, *, device=None)", "Normal, with mean 0 and variance 1.",
       Draws::standard<Of::normal, 0, 1>},
      {"Generator.normal(self, loc=0.0, scale=1.0, size=None, dtype=None, *, device=None)", "Normal.",
       Draws::with_two<Of::normal>},
      {"Generator.lognormal(self, mean=0.0, sigma=1.0, size=None, dtype=None, *, device=None)",
       "The exponential of a normal.", Draws::with_two<Of::lognormal>},
      {"Generator.standard_exponential(self, size=None, dtype=None, *, device=None)", "Exponential, with mean 1.",
       Draws::standard<Of::exponential, 1, 0>},
      {"Generator.exponential(self, scale=1.0, size=None, dtype=None, *, device=None)", "Exponential.",
       Draws::with_one<Of::exponential>},
      {"Generator.gamma(self, shape, scale=1.0, size=None, dtype=None, *, device=None)", "Gamma.",
       Draws::with_two<Of::gamma>},
      {"Generator.beta(self, a, b, size=None, dtype=None, *, device=None)", "Beta.", Draws::with_two<Of::beta>},
      {"Generator.chisquare(self, df, size=None, dtype=None, *, device=None)", "Chi-squared.",
       Draws::with_one<Of::chisquare>},
      {"Generator.noncentral_chisquare(self, df, nonc, size=None, dtype=None, *, device=None)",
       "Noncentral chi-squared.", Draws::with_two<Of::noncentral_chisquare>},
      {"Generator.standard_t(self, df, size=None, dtype=None, *, device=None)", "Student's t.",
       Draws::with_one<Of::standard_t>},
      {"Generator.dirichlet(self, alpha, size=None)", "Shares that add up to 1, on a last axis.", Draws::dirichlet},
      {"Generator.categorical(self, p, size=None)", "Places along the last axis of the weights `p`.",
       Draws::categorical},
      {"sobol_tables(dimensions, seed=None, *, device=None)",
       "What `sobol_points` needs of a sequence. With a seed it is scrambled.",
       +[](int64_t dimensions, std::optional<Literal> seed) {
         if (seed && (seed->value.is_real || seed->value.negative))
           throw TypeError("Sobol: a seed is an integer that is not negative");
         return sobol_tables(dimensions, seed ? std::optional(seed->value.bits) : std::nullopt);
       }},
      {"sobol_points(tables, scrambled, first, count, dtype=None, normal=False, *, device=None)",
       "Points of Sobol's sequence, as (count, dimensions).",
       +[](Handle tables, bool is_scrambled, int64_t first, int64_t count, Draws::Type type, bool is_normal) {
         if (tables->op.type != DType::u32 || tables->op.shape.size() != 1)
           throw TypeError("sobol_points: the tables must be those of sobol_tables");
         return sobol_points(Draws::float_type(type), tables, is_scrambled, first, count, is_normal);
       }},
      {"brownian_bridge(normals, duration=1.0)",
       "A Brownian path at even times along the last axis, which the first normals shape most.",
       +[](FloatArray normals, double duration) { return brownian_bridge(normals, duration); }},
      {"Generator.bernoulli(self, p, size=None, dtype=None, *, device=None)", "True with the probability `p`.",
       Draws::with_one<Of::bernoulli>},
      {"Generator.poisson(self, lam=1.0, size=None, dtype=None, *, device=None)", "Poisson.",
       Draws::with_one<Of::poisson>},
      {"Generator.binomial(self, n, p, size=None, dtype=None, *, device=None)", "Binomial.",
       Draws::with_two<Of::binomial>},
      {"Generator.integers(self, low, high=None, size=None, dtype=None, endpoint=False, *, device=None)",
       "Uniform integers from `low` up to but not including `high`; or from 0 up to `low`.", Draws::integers},
      {"Generator.bits(self, size, *, device=None)", "The generator's raw words, of 32 bits.",
       +[](Generator* self, const Shape& shape) { return share(self->bits(shape)); }},
      {"Generator.multivariate_normal(self, mean, cov, size=None)",
       "Normal vectors, on a new last axis. It waits for the covariance, which the host factors.", Draws::correlated},
      {"Generator.choice(self, a, size=None, replace=True, p=None)",
       "Elements of `a` along its first axis, or numbers below it.", Draws::choice},
      {"Generator.permutation(self, x)", "`x` shuffled along its first axis, or the numbers below it.",
       Draws::permutation},
  };
}

}  // namespace sinter::detail
