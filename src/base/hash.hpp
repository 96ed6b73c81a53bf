#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sinter {

/// XXH3. Caches compare the bytes on a hit, and never trust a hash alone.
std::uint64_t hash_bytes(const void* data, std::size_t size);

/// XXH3's 128 bits in hexadecimal.
std::string hash_name(std::string_view text);

/// Folds one more word into a hash for a table in memory.
constexpr std::uint64_t hash_combine(std::uint64_t seed, std::uint64_t word) {
  const std::uint64_t mixed = (seed ^ word) * 0x9E3779B97F4A7C15U + 1;
  return mixed ^ (mixed >> 29);
}

}  // namespace sinter
