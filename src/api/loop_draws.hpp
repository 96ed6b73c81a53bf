#pragma once

// A draw in a loop's body has the number that it would have in the plain loop.

#include <mutex>

#include "api/record.hpp"
#include "sinter/random.hpp"

namespace sinter::detail {

/// What a loop needs of a generator. `mutex` guards the others.
struct GeneratorParts {
  std::mutex& mutex;
  std::uint64_t seed;
  std::uint64_t& draws;
  Lifetime& lifetime;
};

/// Adds to the number of a draw, which has just been taken, those that earlier steps of the open loops take. When such
/// a loop is finished, the generator passes over the draws of all its steps.
Handle with_earlier_steps(Handle number, const GeneratorParts& generator);

}  // namespace sinter::detail
