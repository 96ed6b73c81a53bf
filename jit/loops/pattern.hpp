#pragma once

// Proves that a repetition is a loop: that each step does the same to the values of the steps before.

#include <optional>
#include <vector>

#include "loops/operations.hpp"

namespace sinter::jit {

class Pattern {
 public:
  /// Where an operand comes from in every step.
  enum class From : std::uint8_t { invariant, earlier, scalar, constant };
  struct Source {
    From from;
    NodeId node;          // in the model
    size_t distance = 0;  // in operations, if it is an earlier one
  };

  /// Takes the step that begins at `model` as the rule, if the next one follows it.
  static std::optional<Pattern> of(const Operations& operations, size_t model, size_t period);

  /// Where operations cease to follow the rule, at `end` at the latest.
  size_t end_of_run(size_t end) const;
  /// The loops up to there, none before `begin`. A value that outlives its step ends one.
  std::vector<Repetition> loops(size_t begin, size_t end) const;

  const std::vector<Source>& sources(size_t position) const { return places_[place_of(position)].sources; }
  /// For each rule, how far its start moves in a step.
  const std::vector<int64_t>& strides(size_t position) const { return places_[place_of(position)].strides; }

 private:
  struct Place {
    std::vector<Source> sources{};
    std::vector<int64_t> strides{};
    /// The distance to its last reader.
    size_t reach = 0;
  };

  Pattern(const Operations& operations, size_t model, size_t period)
      : operations_(operations), model_(model), places_(period) {}

  size_t period() const { return places_.size(); }
  size_t place_of(size_t position) const { return (position + period() - model_ % period()) % period(); }
  bool fits(size_t position, size_t begin) const;
  size_t first_step(size_t begin, size_t end) const;

  const Operations& operations_;
  size_t model_;
  std::vector<Place> places_;
};

}  // namespace sinter::jit
