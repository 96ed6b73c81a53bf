#pragma once

// Conditions that only the device can test, such as that indices are in range. Every value that depends on one carries
// it, and reading such a value raises its error. Other values are not affected.

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "base/types.hpp"
#include "sinter/detail/handle.hpp"

namespace sinter::detail::graph {

struct Check {
  enum class State : std::uint8_t { open, passed, failed };

  /// The error for the value that raised the assertion. It throws.
  std::function<void(Bits)> raise;
  /// These two belong to whoever holds the graph mutex. The assertion is dropped once it has been read.
  Handle assertion;
  Bits value = 0;
  std::atomic<State> state = State::open;
};

/// Null if there are none, as for most values.
using Checks = std::shared_ptr<const std::vector<std::shared_ptr<Check>>>;

/// The checks of both that have not passed; or just one, if it has failed.
Checks merge(const Checks& a, const Checks& b);

}  // namespace sinter::detail::graph
