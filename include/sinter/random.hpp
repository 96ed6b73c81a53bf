#pragma once

#include <concepts>
#include <cstdint>

#include "sinter/array.hpp"

namespace sinter {

/// Random arrays from Philox4x32-10. A draw is lazy, and is a pure function of the seed, the number of draws before
/// it and the element's index: the same on every device, under every fusion and in every release.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : seed_(seed) {}

  /// The generator's raw words.
  Array<std::uint32_t> bits(const Shape& shape);

  /// Uniform in [0, 1).
  template <std::floating_point T>
  Array<T> uniform(const Shape& shape) {
    return detail::wrap<T>(draw_uniform(detail::dtype_of<T>, shape, 0, 1));
  }

  /// Uniform in [low, high).
  template <std::floating_point T>
  Array<T> uniform(const Shape& shape, double low, double high) {
    return detail::wrap<T>(draw_uniform(detail::dtype_of<T>, shape, low, high));
  }

  template <std::floating_point T>
  Array<T> normal(const Shape& shape) {
    return detail::wrap<T>(draw_normal(detail::dtype_of<T>, shape));
  }

  template <std::floating_point T>
  Array<T> normal(const Shape& shape, double mean, double sigma) {
    return detail::wrap<T>(draw_normal(detail::dtype_of<T>, shape, mean, sigma));
  }

  /// Uniform integers from `low` up to but not including `high`.
  template <std::integral T, std::integral L, std::integral H>
  Array<T> integers(const Shape& shape, L low, H high) {
    return detail::wrap<T>(draw_integers(detail::dtype_of<T>, shape, low, high));
  }

 private:
  detail::Handle draw(detail::DType type, const Shape& shape);
  detail::Handle draw_uniform(detail::DType type, const Shape& shape, double low, double high);
  detail::Handle draw_normal(detail::DType type, const Shape& shape);
  detail::Handle draw_normal(detail::DType type, const Shape& shape, double mean, double sigma);
  detail::Handle draw_integers(detail::DType type, const Shape& shape, detail::Scalar low, detail::Scalar high);

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  detail::Handle key_;  // one node for all draws, so that a kernel expands the key once
};

}  // namespace sinter
