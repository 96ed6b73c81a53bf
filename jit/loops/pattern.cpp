#include "loops/pattern.hpp"

#include <algorithm>
#include <tuple>

#include "tuning.hpp"

namespace sinter::jit {
namespace {

bool is_like(const TapeNode& node, const TapeNode& model) {
  return node.type == model.type && node.shape == model.shape;
}

}  // namespace

std::optional<Pattern> Pattern::of(const Operations& operations, size_t model, size_t period) {
  if (model + 2 * period > operations.size()) return std::nullopt;
  Pattern pattern(operations, model, period);
  for (size_t position = model; position < model + period; ++position) {
    if (!operations.are_alike(position, position + period)) return std::nullopt;
    const TapeNode& node = operations[position];
    const TapeNode& next = operations[position + period];
    Place& place = pattern.places_[position - model];
    for (size_t axis = 0; node.has_rules() && axis < node.rules().size(); ++axis)
      place.strides.push_back((next.start(axis) - node.start(axis)).constant());
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      const NodeId input = node.inputs[slot];
      const TapeNode& operand = operations.tape()[input];
      Source& source = place.sources.emplace_back(Source{From::invariant, input});
      if (operand.is<ops::Constant>()) source.from = From::constant;
      if (source.from == From::constant || input == next.inputs[slot]) continue;
      source.from = operand.is<ops::Scalar>() ? From::scalar : From::earlier;
      if (source.from == From::scalar) continue;
      const size_t from = operations.position_of(input);
      if (from == Operations::nowhere || position - from > tuning::max_lag * period) return std::nullopt;
      source.distance = position - from;
      size_t& reach = pattern.places_[pattern.place_of(from)].reach;
      reach = std::max(reach, source.distance);
    }
    if (!pattern.fits(position + period, 0)) return std::nullopt;
  }
  return pattern;
}

/// In place of a value from before `begin`, any may stand.
bool Pattern::fits(size_t position, size_t begin) const {
  const size_t place = place_of(position);
  if (!operations_.are_alike(position, model_ + place)) return false;
  const TapeNode& node = operations_[position];
  const int64_t steps = (static_cast<int64_t>(position - place) - static_cast<int64_t>(model_)) / std::ssize(places_);
  for (size_t axis = 0; axis < places_[place].strides.size(); ++axis) {
    if (node.start(axis) != operations_[model_ + place].start(axis) + steps * places_[place].strides[axis])
      return false;
  }
  const auto follows = [&](NodeId input, const Source& source) {
    const TapeNode& operand = operations_.tape()[input];
    const TapeNode& model = operations_.tape()[source.node];
    const size_t from = operations_.position_of(input);
    if (!is_like(operand, model)) return false;
    switch (source.from) {
      case From::invariant: return input == source.node;
      case From::scalar: return operand.is<ops::Scalar>();
      case From::constant: return operand.is<ops::Constant>() && operand.value() == model.value();
      default:
        return position >= begin + source.distance ? from == position - source.distance
                                                   : from == Operations::nowhere || from < begin;
    }
  };
  return std::equal(node.inputs.begin(), node.inputs.end(), places_[place].sources.begin(), follows);
}

/// A step may be taken to begin at any of its operations. The best is where the fewest bytes pass to the next.
size_t Pattern::first_step(size_t begin, size_t end) const {
  std::vector<double> gained(period() + 1);
  for (size_t place = 0; place < period(); ++place) {
    const auto bytes = static_cast<double>(operations_[model_ + place].bytes());
    gained[place + 1] += bytes;
    gained[(place + places_[place].reach) % period() + 1] -= bytes;
  }
  // The operations from `fitting` on fit as they are; those of the first steps may read other values.
  size_t fitting = model_;
  while (fitting > begin && fits(fitting - 1, 0)) --fitting;
  const auto can_begin_at = [&](size_t first) {
    for (size_t position = first; position < std::min(end, first + tuning::max_lag * period()); ++position) {
      if (!fits(position, first)) return false;
    }
    return true;
  };

  std::tuple<double, size_t, size_t> best{1, 0, 0};  // bytes, operations left at the end, and the first
  double bytes = 0;
  for (size_t place = 0; place < period(); ++place) {
    bytes += gained[place];
    const size_t first = fitting + (place + period() - place_of(fitting)) % period();
    best = std::min(best, {bytes, (end - first) % period(), first});
  }
  size_t first = std::get<2>(best);
  for (size_t lag = 0; lag < tuning::max_lag && first >= begin + period() && can_begin_at(first - period()); ++lag)
    first -= period();
  return first;
}

size_t Pattern::end_of_run(size_t end) const {
  size_t last = model_ + 2 * period();
  while (last < end && fits(last, 0)) ++last;
  return last;
}

std::vector<Repetition> Pattern::loops(size_t begin, size_t end) const {
  std::vector<Repetition> found{{first_step(begin, end), period(), 0}};
  for (size_t step = found[0].start; step + period() <= end; step += period()) {
    ++found.back().count;
    for (size_t position = step; position < step + period(); ++position) {
      // Those of the last steps are read after the loop in any case.
      const size_t reach = places_[place_of(position)].reach;
      if (operations_.last_read(position) <= position + reach || position + reach >= end) continue;
      found.push_back({step + period(), period(), 0});
      break;
    }
  }
  std::erase_if(found, [](const Repetition& loop) {
    return loop.count < tuning::min_rolled_steps || loop.length() < tuning::min_rolled_operations;
  });
  return found;
}

}  // namespace sinter::jit
