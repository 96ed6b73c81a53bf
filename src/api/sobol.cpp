// Sobol's sequence. The direction numbers are those of S. Joe and F. Y. Kuo, "Constructing Sobol sequences with better
// two-dimensional projections", SIAM J. Sci. Comput. 30 (2008), as Boost has them.

#include "sinter/sobol.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <random>

#ifdef SINTER_HAS_BOOST
#include <boost/random/detail/sobol_table.hpp>
#endif

#include "api/host.hpp"
#include "api/loop_recorder.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"
#include "sinter/random.hpp"

namespace sinter::detail {
namespace {

constexpr int64_t max_dimensions = 3667, max_points = int64_t{1} << 32, max_bridge_steps = 1 << 20;
constexpr size_t word_bits = 32;

/// What each bit of a point's Gray code adds to one coordinate.
using Directions = std::array<std::uint32_t, word_bits>;

Directions directions_of([[maybe_unused]] size_t dimension) {
#ifdef SINTER_HAS_BOOST
  using Table = boost::random::detail::qrng_tables::sobol;
  const unsigned polynomial = dimension == 0 ? 1U : Table::polynomial(dimension - 1);
  const size_t degree = dimension == 0 ? word_bits : static_cast<size_t>(std::bit_width(polynomial)) - 1;
  Directions numbers{};
  for (size_t bit = 0; bit < word_bits; ++bit) {
    if (bit < degree) {
      numbers[bit] = (dimension == 0 ? 1U : Table::minit(dimension - 1, bit)) << (word_bits - 1 - bit);
      continue;
    }
    numbers[bit] = numbers[bit - degree] >> degree;
    for (size_t back = 1; back <= degree; ++back)
      numbers[bit] ^= (polynomial >> (degree - back) & 1) * numbers[bit - back];
  }
  return numbers;
#else
  throw Error("sinter was built without Boost's headers (libboost-dev), which Sobol points need");
#endif
}

/// Matoušek's scrambling: each digit is changed by a random choice of those above it.
void scramble(Directions& numbers, std::mt19937_64& random) {
  Directions changed{};
  for (size_t digit = 0; digit < word_bits; ++digit) {
    const std::uint32_t own = 1U << digit, column = own | (static_cast<std::uint32_t>(random()) & (own - 1));
    for (size_t bit = 0; bit < word_bits; ++bit) changed[bit] ^= (numbers[bit] & own) != 0 ? column : 0;
  }
  numbers = changed;
}

}  // namespace

// For each dimension and each byte of a point's number, what its 256 values add. So a coordinate is four lookups.
Handle sobol_tables(int64_t dimensions, std::optional<uint64_t> seed) {
  if (dimensions < 1 || dimensions > max_dimensions)
    throw Error(
        fmt::format("Sobol: the count of dimensions is {}, and must lie in [1, {}]", dimensions, max_dimensions));
  std::mt19937_64 random(seed.value_or(0));
  std::vector<std::uint32_t> tables;
  for (size_t dimension = 0; dimension < static_cast<size_t>(dimensions); ++dimension) {
    Directions numbers = directions_of(dimension);
    if (seed) scramble(numbers, random);
    for (size_t byte = 0; byte < 4; ++byte) {
      const size_t start = tables.size();
      tables.push_back(seed && byte == 0 ? static_cast<std::uint32_t>(random()) : 0);
      for (size_t value = 1; value < 256; ++value) {
        // A bit of the number changes two bits of its Gray code.
        const size_t bit = 8 * byte + static_cast<size_t>(std::countr_zero(value));
        tables.push_back(tables[start + (value & (value - 1))] ^ numbers[bit] ^ (bit > 0 ? numbers[bit - 1] : 0));
      }
    }
  }
  return upload_to(current_device(), DType::u32, tables.data(), {tables.size()});
}

Handle sobol_points(DType type, Handle& kept_tables, bool is_scrambled, int64_t first, int64_t count, bool is_normal) {
  if (first < 0 || count < 0 || count > max_points - first)
    throw Error(fmt::format("Sobol: {} points from number {} do not lie within the 2^32 that there are", count, first));
  if (!LoopRecorder::open().empty())
    throw Error(
        "Sobol: each step of an explicit loop would get the same points; take them before the loop, and index them");
  kept_tables = to_device(kept_tables, current_device());
  const Term tables = kept_tables;
  const Term numbers = tables.range(count).as(DType::u32).extended(1) + (count > 0 ? first : 0);
  const auto shifted = [&](const Term& words, int bits) -> Term {
    return map(Opcode::bitwise_right_shift, words, constant_node(words.context(), DType::u32, static_cast<Bits>(bits)));
  };
  const Term rows = tables.range(tables.size() / 1024) * 1024;
  Handle words;
  for (int byte = 0; byte < 4; ++byte) {
    const Term own = gather(tables, 0, rows + 256 * byte + shifted(numbers, 8 * byte).as(DType::u8).as(DType::i32));
    words = words ? map(Opcode::bitwise_xor, words, own) : Handle(own);
  }
  // The middle of a cell is neither 0 nor 1, and takes one more digit.
  const bool is_centred = is_scrambled || is_normal;
  const int digits = type == DType::f64 ? 32 : is_centred ? 23 : 24;
  const Term cells = shifted(words, 32 - digits).as(type);
  const Term points = (is_centred ? cells + 0.5 : cells) * std::ldexp(1.0, -digits);
  return is_normal ? normal_quantile(points) : Handle(points);
}

// Each point lies on the line between two earlier ones, and off it by its own normal. So a normal moves the path by a
// tent, the tents of one level do not overlap, and a point is a sum with one term for each level.
Handle brownian_bridge(const Handle& normals, double duration) {
  const Term given = normals;
  if (given.rank() == 0 || given.extent(-1) > max_bridge_steps)
    throw ShapeError(fmt::format("brownian_bridge: the shape {} must have a last axis of at most 2^20 steps",
                                 to_string(given.shape())));
  if (!(duration >= 0 && duration < infinity))
    throw Error(fmt::format("brownian_bridge: the duration is {}", duration));
  const auto steps = static_cast<size_t>(given.extent(-1));
  const double step = duration / static_cast<double>(steps);
  const auto real = [](size_t count) { return static_cast<double>(count); };
  std::vector<double> heights(steps);
  std::vector<std::int32_t> owners(steps);
  const auto level = [&] {
    const Device device = device_of(given);
    return gather(given, given.rank() - 1, upload_to(device, DType::i32, owners.data(), {steps})) *
           Term(upload_reals(device, given.type(), heights, {steps}));
  };
  for (size_t time = 1; time <= steps; ++time) heights[time - 1] = std::sqrt(duration) * real(time) / real(steps);
  Term path = level();

  std::int32_t used = 1;
  for (std::vector<std::pair<size_t, size_t>> spans{{0, steps}}; static_cast<size_t>(used) < steps;) {
    std::fill(heights.begin(), heights.end(), 0);
    for (const auto& [left, right] : std::exchange(spans, {})) {
      if (right - left < 2) continue;
      const size_t middle = (left + right) / 2;
      const double peak = std::sqrt(step * real(middle - left) * real(right - middle) / real(right - left));
      for (size_t time = left + 1; time < right; ++time) {
        owners[time - 1] = used;
        heights[time - 1] = peak * (time <= middle ? real(time - left) / real(middle - left)
                                                   : real(right - time) / real(right - middle));
      }
      ++used;
      spans.insert(spans.end(), {{left, middle}, {middle, right}});
    }
    path = path + level();
  }
  return path;
}

}  // namespace sinter::detail
