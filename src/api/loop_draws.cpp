#include "api/loop_draws.hpp"

#include "api/loop_recorder.hpp"
#include "api/term.hpp"
#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

[[noreturn]] void throw_not_in_order() {
  throw Error(
      "the body of a loop draws from a generator and also copies, resets or destroys it, so its steps would not draw "
      "what those of a plain loop do: pass the generator by reference");
}

/// Returns the count for one step.
Bits pass_over_steps(const GeneratorParts& generator, uint64_t first, uint64_t steps) {
  const std::scoped_lock lock(generator.mutex);
  const uint64_t each = generator.draws - first;
  if (steps > 0 && each > (UINT64_MAX - first) / steps)
    throw Error("nested loops would take more than 2^64 draws from one generator");
  generator.draws = first + each * steps;
  return each;
}

}  // namespace

Lifetime::Lifetime() : born_in(LoopRecorder::latest_symbol()) {}

Lifetime& Lifetime::operator=(const Lifetime& other) {
  if (this == &other) return *this;
  born_in = LoopRecorder::latest_symbol();
  token = nullptr;
  return *this;
}

Handle with_earlier_steps(Handle number, const GeneratorParts& generator) {
  const uint64_t first = number->value();
  for (LoopRecorder* loop : LoopRecorder::open()) {
    const bool goes_on = generator.lifetime.born_in < loop->symbol();
    const std::scoped_lock lock(generator.mutex);
    if (!generator.lifetime.token) generator.lifetime.token = std::make_shared<char>();
    const std::weak_ptr<const void> token = generator.lifetime.token;

    Handle each;
    for (const LoopRecorder::Stream& stream : loop->streams) {
      if (stream.token.lock() == generator.lifetime.token) each = stream.draws_per_step;
      if (stream.seed == generator.seed && goes_on != (stream.draws_per_step != nullptr)) throw_not_in_order();
    }
    if (goes_on && !each) {
      each = loop->late_number([=, steps = static_cast<uint64_t>(loop->steps())] {
        if (token.expired()) throw_not_in_order();
        return pass_over_steps(generator, first, steps);
      });
      loop->if_abandoned.emplace_back([=] {
        if (!token.expired()) pass_over_steps(generator, first, 0);
      });
    }
    loop->streams.push_back({generator.seed, token, each});
    if (goes_on) number = Term(number) + Term(loop->steps_taken()).as(DType::u64) * Term(each);
  }
  return number;
}

}  // namespace sinter::detail
