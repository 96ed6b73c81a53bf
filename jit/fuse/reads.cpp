#include "fuse/reads.hpp"

#include <bit>
#include <cstdlib>

#include "base/containers.hpp"

namespace sinter::jit {
namespace {

constexpr int64_t max_offset = 40;
constexpr int64_t max_pin_distance = 4;
/// Along the innermost axes, sliding windows need room for vectors and groups.
constexpr int64_t min_staged_width = 24;

Coordinates through_view(const std::vector<AxisRule>& rules, const Use& use, const Shape& input) {
  const auto along = [&](int axis) { return axis < 0 ? Index(0) : use.at[static_cast<size_t>(axis)]; };
  Coordinates result;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const AxisRule& rule = rules[axis];
    const Index moving =
        rule.axis == AxisRule::gathered ? Index(use.bound[0]) : along(rule.axis) * rule.step + along(rule.window_axis);
    result.push_back(apply_border(moving + rule.start, input[axis], rule.border));
  }
  return result;
}

Coordinates through_reshape(const Shape& result, const Coordinates& at, const Shape& input) {
  if (squeezed(result) != squeezed(input)) return unflatten(flatten(at, result), input);
  const Coordinates moving = squeeze(at, result);
  Coordinates same;
  auto next = moving.begin();
  for (const int64_t extent : input) same.push_back(extent == 1 ? Index(0) : *next++);
  return same;
}

Coordinates through_reduction(const Op& reduction, const Use& use, const Shape& input) {
  const bool keeps_axes = reduction.shape.size() == input.size();
  Coordinates result;
  auto kept = use.at.begin();
  auto reduced = use.bound.begin();
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (reduction.as<ops::Reduce>().reduces(axis)) {
      result.push_back(input[axis] == 1 ? Index(0) : Index(*reduced++));
      if (keeps_axes) ++kept;
    } else {
      result.push_back(*kept++);
    }
  }
  return result;
}

void into_part(const Op& update, Use& read) {
  for (size_t axis = 0; axis < read.at.size(); ++axis) {
    const AxisRule& rule = update.as<ops::Update>().box[axis];
    const Index& at = read.at[axis];
    if (rule.count == 1 && at.terms().size() == 1) {
      if (const Index::Summand& term = at.terms()[0]; term.factor == 1 && term.atom->kind == Atom::Kind::var) {
        read.pins.emplace_back(term.atom->var, rule.start - at.constant());
      }
    }
    read.at[axis] = rule.count == 1 ? Index(0) : div(at - rule.start, rule.step);
  }
}

}  // namespace

Coordinates spread(const std::vector<Var>& domain, const Shape& shape) {
  Coordinates at;
  auto var = domain.begin();
  for (const int64_t extent : shape) at.push_back(extent == 1 ? Index(0) : Index(*var++));
  return at;
}

Coordinates broadcast(const Coordinates& at, const Shape& input) {
  Coordinates result(at.end() - static_cast<std::ptrdiff_t>(input.size()), at.end());
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (input[axis] == 1) result[axis] = 0;
  }
  return result;
}

Coordinates squeeze(const Coordinates& at, const Shape& shape) {
  Coordinates result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) result.push_back(at[axis]);
  }
  return result;
}

Shape reduced_extents(const Tape& tape, NodeId reduction) {
  const Shape& input = tape[tape[reduction].inputs[0]].shape;
  Shape extents;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (tape[reduction].as<ops::Reduce>().reduces(axis) && input[axis] != 1) extents.push_back(input[axis]);
  }
  return extents;
}

bool reduces_innermost_axes(const Tape& tape, NodeId reduction) {
  const Shape& input = tape[tape[reduction].inputs[0]].shape;
  bool reducing = false;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (input[axis] == 1) continue;
    if (reducing && !tape[reduction].as<ops::Reduce>().reduces(axis)) return false;
    reducing = tape[reduction].as<ops::Reduce>().reduces(axis);
  }
  return true;
}

int64_t gathered_extent(const Tape& tape, NodeId gather) {
  const std::vector<AxisRule>& rules = tape[gather].as<ops::Gather>().rules;
  size_t axis = 0;
  while (rules[axis].axis != AxisRule::gathered) ++axis;
  return tape[tape[gather].inputs[0]].shape[axis];
}

Shape part_shape(const Op& update) {
  Shape shape;
  for (const AxisRule& rule : update.as<ops::Update>().box) shape.push_back(rule.count);
  return shape;
}

Coordinates in_whole(const Op& update, const Coordinates& in_part) {
  Coordinates at;
  for (size_t axis = 0; axis < in_part.size(); ++axis) {
    at.push_back(in_part[axis] * update.as<ops::Update>().box[axis].step + update.as<ops::Update>().box[axis].start);
  }
  return at;
}

Use read_of_input(const Tape& tape, NodeId id, const Use& use, size_t input) {
  const TapeNode& node = tape[id];
  const Shape& shape = tape[node.inputs[input]].shape;
  Use read{use.nest, use.at, use.reductions, use.pins, use.gathered};
  if (node.is<ops::View>()) {
    read.at = through_view(node.as<ops::View>().rules, use, shape);
  } else if (node.is<ops::Gather>() && input == 0) {
    read.at = through_view(node.as<ops::Gather>().rules, use, shape);
    read.gathered = true;
  } else if (node.is<ops::Reshape>()) {
    read.at = through_reshape(node.shape, use.at, shape);
  } else if (node.is<ops::Reduce>()) {
    read.at = through_reduction(node, use, shape);
    read.reductions.push_back(use.bound);
  } else {
    if (node.is<ops::Update>() && input == 1) into_part(node, read);
    read.at = broadcast(read.at, shape);
  }
  // What does not vary with a reduction is computed before it.
  const auto varies = [&](const Var& var) { return any_of(read.at, [&](const Index& i) { return i.uses(var); }); };
  while (!read.gathered && !read.reductions.empty() && !any_of(read.reductions.back(), varies))
    read.reductions.pop_back();
  return read;
}

void follow_pins(Use& use, const LoopNest& nest, const Shape& shape) {
  if (use.pins.empty() || squeezed(shape).size() != nest.domain.size()) return;
  auto var = nest.domain.begin();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    for (const auto& [pinned, value] : use.pins) {
      Index& at = use.at[axis];
      if (pinned == *var && at.is_constant() && std::abs(at.constant() - value) <= max_pin_distance) {
        at = at + pinned - value;
      }
    }
    ++var;
  }
  use.pins.clear();
}

std::optional<Offset> offset_from(const Index& coordinate, const Var& var) {
  const Atom* atom = coordinate.sole_atom();
  const bool wraps = atom != nullptr && atom->kind == Atom::Kind::mod;
  const auto [line, excess] = straighten(wraps ? atom->left : coordinate);
  const Index distance = line - var;
  if (!distance.is_constant()) return std::nullopt;
  const Offset offset{distance.constant(),
                      {distance.constant() + excess.low, distance.constant() + excess.high},
                      wraps ? atom->right.constant() : 0};
  if (!offset.range.within(-max_offset, max_offset) || (wraps && !offset.fixed())) return std::nullopt;
  return offset;
}

bool reads_own_element(const Use& use, const LoopNest& nest, const Shape& shape) {
  const Shape extents = squeezed(shape);
  return extents.size() == nest.domain.size() && use.reductions.empty() &&
         std::equal(extents.begin(), extents.end(), nest.domain.begin(),
                    [](int64_t extent, const Var& var) { return extent == var.extent(); }) &&
         use.at == spread(nest.domain, shape);
}

bool nearly_same(const Shape& a, const Shape& b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](int64_t x, int64_t y) {
           return std::abs(x - y) <= 2 * max_offset && x <= 2 * y && y <= 2 * x;
         });
}

bool admit_stage(Fusion& fusion, const std::vector<LoopNest>& nests, const std::vector<Use*>& uses, const Shape& shape,
                 const Target& target) {
  const Shape extents = squeezed(shape);
  const size_t rank = extents.size();
  if (fusion.has_wide_reduction || fusion.is_closed() || rank == 0) return false;
  if (target.gpu_schedules && target.max_group_size < 64) return false;

  Fusion widened = fusion;
  for (const Use* use : uses) {
    const std::vector<Var>& domain = nests[use->nest].domain;
    if (domain.size() != rank || !use->reductions.empty() || use->gathered) return false;
    const Coordinates at = squeeze(use->at, shape);
    for (size_t axis = 0; axis < rank; ++axis) {
      const std::optional<Offset> offset = offset_from(at[axis], domain[axis]);
      if (!offset || (offset->period != 0 && offset->period != extents[axis])) return false;
      if (offset->usual != 0 || !offset->fixed()) widened.offset_axes |= 1U << axis;
      if (offset->period != 0) widened.periodic_axes |= 1U << axis;
      if (!offset->fixed()) widened.clamped_axes |= 1U << axis;
    }
  }
  if ((widened.periodic_axes & widened.clamped_axes) != 0) return false;
  for (const size_t nest : fusion.nests) {
    for (size_t axis = 0; axis < rank; ++axis) {
      // Stages agree beyond the ends of a periodic axis only if they share the period.
      if ((widened.periodic_axes >> axis & 1) != 0 && nests[nest].domain[axis].extent() != extents[axis]) return false;
    }
  }
  // Lanes run along the last axis or, past a short one such as colour, along the one before.
  const size_t lane_axis = rank - (rank > 1 && extents[rank - 1] < min_staged_width ? 2 : 1);
  if (extents[lane_axis] < min_staged_width || widened.offset_axes >> lane_axis > 1) return false;
  if (std::popcount(widened.offset_axes | 1U << lane_axis) > 3) return false;
  if (fusion.nests.size() > 1 && lane_axis != fusion.lane_axis) return false;
  widened.lane_axis = lane_axis;
  fusion = std::move(widened);
  return true;
}

bool write_may_disturb(const Op& update, const LoopNest& nest, const Use& use) {
  const Coordinates written = in_whole(update, spread(nest.domain, part_shape(update)));
  if (use.at == written && use.reductions.empty()) return false;
  for (size_t axis = 0; axis < written.size(); ++axis) {
    const Range a = written[axis].range();
    const Range b = use.at[axis].range();
    const int64_t step = update.as<ops::Update>().box[axis].step;
    const Index phase = mod(use.at[axis] - update.as<ops::Update>().box[axis].start, step);
    // A read out of range is clamped or lands in another row, so only one in range is known to be apart.
    const bool apart = a.high < b.low || b.high < a.low || (phase.is_constant() && phase.constant() != 0);
    if (apart && b.within(0, update.shape[axis] - 1)) return false;
  }
  return true;
}

}  // namespace sinter::jit
