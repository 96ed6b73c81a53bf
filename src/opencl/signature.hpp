#pragma once

// The parameters of a program's kernels. A driver tells them only for a program that it has built from source, so they
// are kept beside the binary in the disk cache.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "opencl/types.hpp"

namespace sinter::detail::opencl {

struct Parameter {
  enum class Kind : std::uint8_t { value, global, local, image1d, image2d, sampler, unknown };

  Kind kind = Kind::unknown;
  bool is_read_only = false;
  /// Of the value, or of what it points to. With a size of 0, anything goes.
  DataType type{};
  std::string name{}, type_name{};
};

using Signatures = std::map<std::string, std::vector<Parameter>>;

std::string serialize(const Signatures& signatures);
/// Reads them from the start of `text`, and leaves the rest. Nothing if they are malformed.
std::optional<Signatures> deserialize(std::string& text);

}  // namespace sinter::detail::opencl
