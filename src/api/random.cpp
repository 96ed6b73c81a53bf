// How words become numbers is part of the library's promise: see docs/guide.md before changing any of it.

#include "sinter/random.hpp"

#include <fmt/core.h>

#include <cmath>
#include <mutex>

#include "api/loop_draws.hpp"
#include "sinter/error.hpp"

namespace sinter {

using detail::Handle;
using detail::map;
using detail::real_node;

namespace {

/// One for all, so that a generator stays a plain value. It is held for a few instructions.
std::mutex generators_mutex;

Handle scaled(Handle values, double factor, double offset) {
  const Handle scale = real_node(values, factor);
  values = map(Opcode::multiply, std::move(values), scale);
  return map(Opcode::add, std::move(values), real_node(scale, offset));
}

/// The whole part of `range` times a fraction of 128 bits, given as its high and low words.
Handle scale_fraction(const Handle& high, const Handle& low, const Handle& range) {
  const Handle middle = map(Opcode::multiply, high, range);
  const Handle carry = map(Opcode::less, map(Opcode::add, middle, map(Opcode::mul_hi, low, range)), middle);
  return map(Opcode::add, map(Opcode::mul_hi, high, range), detail::cast(carry, DType::u64));
}

}  // namespace

Handle Generator::draw(DType type, const Shape& shape) {
  detail::check_shape(shape, "Generator");
  runtime::Context& context = runtime::current_context();
  if (type == DType::f64) detail::check_has_doubles(context);  // before the draw is used up

  std::unique_lock lock(generators_mutex);
  const std::uint64_t number = draws_++;
  Handle key = key_;
  lock.unlock();
  if (!key || &key->context != &context) {
    key = detail::scalar_node(context, DType::u64, seed_);
    lock.lock();
    key_ = key;
    lock.unlock();
  }
  Handle own = detail::with_earlier_steps(detail::scalar_node(context, DType::u64, number),
                                          {generators_mutex, seed_, draws_, lifetime_});
  return detail::record({ops::Draw{}, type, shape}, {std::move(key), std::move(own)});
}

Generator::State Generator::state() const {
  const std::scoped_lock lock(generators_mutex);
  return {seed_, draws_};
}

Array<std::uint32_t> Generator::bits(const Shape& shape) {
  return detail::wrap<std::uint32_t>(draw(DType::u32, shape));
}

Handle Generator::draw_uniform(DType type, const Shape& shape, double low, double high) {
  const auto rounded = [&](double value) { return real_of_bits(type, bits_of_real(type, value)); };
  if (!(low <= high) || !std::isfinite(rounded(high) - rounded(low)) || !std::isfinite(rounded(high - low))) {
    throw Error(fmt::format("uniform: [{}, {}) is not a finite range of {}", low, high, name_of(type)));
  }
  // As many top bits as the type holds exactly, so that no word rounds up to 1.
  const int bytes = size_of(type);
  const int precision = bytes == 4 ? 24 : 53;
  Handle words = draw(detail::unsigned_of_size(bytes), shape);
  runtime::Context& context = words->context;
  Handle shift = detail::constant_node(context, words->op.type, static_cast<Bits>(8 * bytes - precision));
  Handle top =
      detail::cast(map(Opcode::bitwise_right_shift, std::move(words), std::move(shift)), detail::signed_of_size(bytes));
  top = detail::cast(std::move(top), type);
  Handle unit = map(Opcode::multiply, std::move(top),
                    detail::constant_node(context, type, bits_of_real(type, std::ldexp(1, -precision))));
  if (low == 0 && high == 1) return unit;

  const double last =
      bytes == 4 ? std::nextafter(static_cast<float>(high), static_cast<float>(low)) : std::nextafter(high, low);
  Handle values = scaled(std::move(unit), high - low, low);
  Handle limit = real_node(values, last);
  return map(Opcode::minimum, std::move(values), std::move(limit));
}

Handle Generator::draw_normal(DType type, const Shape& shape) { return draw(type, shape); }

Handle Generator::draw_normal(DType type, const Shape& shape, double mean, double sigma) {
  if (!(sigma >= 0)) throw Error(fmt::format("normal: sigma is {}, and must not be negative", sigma));
  return scaled(draw(type, shape), sigma, mean);
}

Handle Generator::draw_integers(DType type, const Shape& shape, detail::Scalar low, detail::Scalar high) {
  const bool ordered = low.negative != high.negative ? low.negative : low.bits < high.bits;
  if (!ordered) throw Error(fmt::format("integers: [{}, {}) is empty", detail::to_real(low), detail::to_real(high)));
  const bool last_is_negative = high.negative || high.bits == 0;
  detail::to_bits(low, type, "integers");
  detail::to_bits(
      last_is_negative ? detail::Scalar(static_cast<int64_t>(high.bits - 1)) : detail::Scalar(high.bits - 1), type,
      "integers");
  detail::check_shape(shape, "integers");

  // A fraction with at least 32 more bits than the range has, so no value is likelier by more than 2^-32.
  const uint64_t count = high.bits - low.bits;
  const Handle range = detail::scalar_node(runtime::current_context(), DType::u64, count);
  Handle offset;
  if (count <= uint64_t{1} << 32) {
    offset = map(Opcode::mul_hi, draw(DType::u64, shape), range);
  } else {
    const Handle pairs = draw(DType::u64, {element_count(shape), 2});
    const auto word = [&](int which) {
      return detail::subscript(pairs, std::array<detail::Subscript, 2>{slice(), which});
    };
    offset = detail::reshape(scale_fraction(word(1), word(0), range), shape);
  }
  return detail::cast(map(Opcode::add, std::move(offset), detail::scalar_node(range->context, DType::u64, low.bits)),
                      type);
}

}  // namespace sinter
