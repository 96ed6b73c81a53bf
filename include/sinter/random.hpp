#pragma once

#include <concepts>
#include <cstdint>
#include <memory>

#include "sinter/creation.hpp"

namespace sinter {

namespace detail {
struct Draws;

Handle normal_cdf(Handle x);
Handle normal_quantile(Handle probabilities);

/// Lets a loop's body tell a generator that outlives it from one that each step makes anew. A copy is a new one.
struct Lifetime {
  Lifetime();
  Lifetime(const Lifetime& /*other*/) : Lifetime() {}
  Lifetime& operator=(const Lifetime& other);
  ~Lifetime() = default;

  /// The latest loop whose recording had begun.
  std::uint32_t born_in;
  /// Made when a body first needs to watch it.
  std::shared_ptr<const void> token;
};
}  // namespace detail

/// The probability that a standard normal is below `x`, and its inverse. Both keep their precision far into the lower
/// tail.
template <std::floating_point T>
Array<T> normal_cdf(Array<T> x) {
  return detail::wrap<T>(detail::normal_cdf(detail::Access::take(x)));
}

template <std::floating_point T>
Array<T> normal_quantile(Array<T> p) {
  return detail::wrap<T>(detail::normal_quantile(detail::Access::take(p)));
}

/// Random arrays from Philox4x32-10. A draw is lazy, and is a pure function of the seed, the number of draws before
/// it and the element's index: the same on every device, under every fusion and in every release. Threads may draw
/// from one generator: each call gets its own draw, in the order in which they come.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : seed_(seed) {}

  /// All that later draws depend on. Keep the two numbers in any way, to go on from them.
  struct State {
    std::uint64_t seed, draws;
  };
  State state() const;
  static Generator from_state(const State& state) {
    Generator restored(state.seed);
    restored.draws_ = state.draws;
    return restored;
  }

  /// A generator that is independent of this one and of its other streams. It depends only on the seed and the number.
  Generator stream(std::uint64_t number) const;

  /// The generator's raw words.
  Array<std::uint32_t> bits(const Shape& shape);

  /// Uniform in [0, 1).
  template <std::floating_point T = double>
  Array<T> uniform(const Shape& shape) {
    return detail::wrap<T>(draw_uniform(detail::dtype_of<T>, shape, 0, 1));
  }

  /// Uniform in [low, high).
  template <std::floating_point T = double>
  Array<T> uniform(const Shape& shape, double low, double high) {
    return detail::wrap<T>(draw_uniform(detail::dtype_of<T>, shape, low, high));
  }

  template <std::floating_point T = double>
  Array<T> normal(const Shape& shape) {
    return detail::wrap<T>(draw_normal(detail::dtype_of<T>, shape));
  }

  template <std::floating_point T = double>
  Array<T> normal(const Shape& shape, double mean, double sigma) {
    return detail::wrap<T>(draw_normal(detail::dtype_of<T>, shape, mean, sigma));
  }

  /// Uniform integers from `low` up to but not including `high`.
  template <std::integral T = std::int64_t, std::integral L, std::integral H>
  Array<T> integers(const Shape& shape, L low, H high) {
    return detail::wrap<T>(draw_integers(detail::dtype_of<T>, shape, low, high));
  }

  // Below, a parameter is a number or an array that broadcasts to the shape. A bad number is an error at once, and a
  // bad element when the draw is read.

  template <std::floating_point T = double, class A, class B>
  requires detail::Operands<A, B> Array<T> uniform(const Shape& shape, A low, B high) {
    return detail::wrap<T>(draw_from(Distribution::uniform, detail::dtype_of<T>, shape, detail::to_operand(low),
                                     detail::to_operand(high)));
  }

  template <std::floating_point T = double, class A, class B>
  requires detail::Operands<A, B> Array<T> normal(const Shape& shape, A mean, B sigma) {
    return detail::wrap<T>(draw_from(Distribution::normal, detail::dtype_of<T>, shape, detail::to_operand(mean),
                                     detail::to_operand(sigma)));
  }

  template <std::floating_point T = double, detail::ArrayOrNumber A = int>
  Array<T> exponential(const Shape& shape, A scale = 1) {
    return detail::wrap<T>(
        draw_from(Distribution::exponential, detail::dtype_of<T>, shape, detail::to_operand(scale), detail::Scalar()));
  }

  /// `mean` and `sigma` are those of its logarithm.
  template <std::floating_point T = double, detail::ArrayOrNumber A, detail::ArrayOrNumber B>
  Array<T> lognormal(const Shape& shape, A mean, B sigma) {
    return detail::wrap<T>(draw_from(Distribution::lognormal, detail::dtype_of<T>, shape, detail::to_operand(mean),
                                     detail::to_operand(sigma)));
  }

  template <std::floating_point T = double, detail::ArrayOrNumber A, detail::ArrayOrNumber B = int>
  Array<T> gamma(const Shape& shape, A form, B scale = 1) {
    return detail::wrap<T>(draw_from(Distribution::gamma, detail::dtype_of<T>, shape, detail::to_operand(form),
                                     detail::to_operand(scale)));
  }

  template <std::floating_point T = double, detail::ArrayOrNumber A, detail::ArrayOrNumber B>
  Array<T> beta(const Shape& shape, A a, B b) {
    return detail::wrap<T>(
        draw_from(Distribution::beta, detail::dtype_of<T>, shape, detail::to_operand(a), detail::to_operand(b)));
  }

  template <std::floating_point T = double, detail::ArrayOrNumber A>
  Array<T> chisquare(const Shape& shape, A degrees) {
    return detail::wrap<T>(
        draw_from(Distribution::chisquare, detail::dtype_of<T>, shape, detail::to_operand(degrees), detail::Scalar()));
  }

  /// It takes two draws, as `standard_t` does.
  template <std::floating_point T = double, detail::ArrayOrNumber A, detail::ArrayOrNumber B>
  Array<T> noncentral_chisquare(const Shape& shape, A degrees, B noncentrality) {
    return detail::wrap<T>(draw_from(Distribution::noncentral_chisquare, detail::dtype_of<T>, shape,
                                     detail::to_operand(degrees), detail::to_operand(noncentrality)));
  }

  template <std::floating_point T = double, detail::ArrayOrNumber A>
  Array<T> standard_t(const Shape& shape, A degrees) {
    return detail::wrap<T>(
        draw_from(Distribution::standard_t, detail::dtype_of<T>, shape, detail::to_operand(degrees), detail::Scalar()));
  }

  /// Shares that add up to 1, along the last axis of `alpha`, which follows the shape.
  template <std::floating_point T>
  Array<T> dirichlet(const Shape& shape, const Array<T>& alpha) {
    return detail::wrap<T>(draw_shares(shape, detail::share(alpha)));
  }

  /// Places along the last axis of the weights, whose other axes broadcast to the shape. They need not add up to 1.
  template <detail::Real W>
  Array<std::int64_t> categorical(const Shape& shape, const Array<W>& weights) {
    return detail::wrap<std::int64_t>(draw_category(shape, detail::share(weights)));
  }

  template <detail::Real T = bool, detail::ArrayOrNumber A>
  Array<T> bernoulli(const Shape& shape, A p) {
    return detail::wrap<T>(
        draw_from(Distribution::bernoulli, detail::dtype_of<T>, shape, detail::to_operand(p), detail::Scalar()));
  }

  template <detail::Real T = std::int64_t, detail::ArrayOrNumber A>
  Array<T> poisson(const Shape& shape, A mean) {
    return detail::wrap<T>(
        draw_from(Distribution::poisson, detail::dtype_of<T>, shape, detail::to_operand(mean), detail::Scalar()));
  }

  template <detail::Real T = std::int64_t, detail::ArrayOrNumber A, detail::ArrayOrNumber B>
  Array<T> binomial(const Shape& shape, A n, B p) {
    return detail::wrap<T>(
        draw_from(Distribution::binomial, detail::dtype_of<T>, shape, detail::to_operand(n), detail::to_operand(p)));
  }

  /// Vectors, on a new last axis. It waits for the covariance, which the host factors.
  template <std::floating_point T>
  Array<T> multivariate_normal(const Shape& shape, const Array<T>& mean, const Array<T>& covariance) {
    return detail::wrap<T>(draw_correlated(shape, detail::share(mean), detail::share(covariance)));
  }

  /// Elements of `from` along its first axis, with replacement. The weights need not add up to 1.
  template <class T>
  Array<T> choice(const Shape& shape, const Array<T>& from) {
    return detail::wrap<T>(draw_choice(detail::share(from), shape, nullptr));
  }

  template <class T, detail::Real W>
  Array<T> choice(const Shape& shape, const Array<T>& from, const Array<W>& weights) {
    return detail::wrap<T>(draw_choice(detail::share(from), shape, detail::share(weights)));
  }

  /// The array shuffled along its first axis; or the numbers below `count`.
  template <class T>
  Array<T> permutation(const Array<T>& array) {
    return detail::wrap<T>(draw_permutation(detail::share(array)));
  }

  Array<std::int64_t> permutation(std::int64_t count) {
    if (count < 0) throw ShapeError("permutation: the count " + std::to_string(count) + " is negative");
    return permutation(arange<std::int64_t>(count));
  }

 private:
  friend struct detail::Draws;

  enum class Distribution : std::uint8_t {
    uniform,
    normal,
    exponential,
    lognormal,
    bernoulli,
    gamma,
    beta,
    chisquare,
    noncentral_chisquare,
    standard_t,
    poisson,
    binomial
  };

  detail::Handle draw_from(Distribution distribution, detail::DType type, const Shape& shape, detail::Operand first,
                           detail::Operand second);
  detail::Handle draw_correlated(const Shape& shape, const detail::Handle& mean, const detail::Handle& covariance);
  detail::Handle draw_choice(const detail::Handle& array, const Shape& shape, const detail::Handle& weights);
  detail::Handle draw_shares(const Shape& shape, const detail::Handle& alpha);
  detail::Handle draw_category(const Shape& shape, const detail::Handle& weights);
  detail::Handle draw_permutation(const detail::Handle& array);
  detail::Handle draw(detail::DType type, const Shape& shape);
  detail::Handle draw_uniform(detail::DType type, const Shape& shape, double low, double high);
  detail::Handle draw_normal(detail::DType type, const Shape& shape);
  detail::Handle draw_normal(detail::DType type, const Shape& shape, double mean, double sigma);
  detail::Handle draw_integers(detail::DType type, const Shape& shape, detail::Scalar low, detail::Scalar high);

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  detail::Handle key_;  // one node for all draws, so that a kernel expands the key once
  detail::Lifetime lifetime_;
};

}  // namespace sinter
