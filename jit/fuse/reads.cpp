#include "fuse/reads.hpp"

#include <cstdlib>

#include "base/containers.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

Coordinates through_view(const TapeNode& view, const Use& use, const Shape& input) {
  const auto along = [&](int axis) { return axis < 0 ? Index(0) : use.at[static_cast<size_t>(axis)]; };
  Coordinates result;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const AxisRule& rule = view.rules()[axis];
    const Index moving =
        rule.axis == AxisRule::gathered ? Index(use.bound[0]) : along(rule.axis) * rule.step + along(rule.window_axis);
    result.push_back(apply_border(moving + view.start(axis), input[axis], rule.border));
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

void into_part(const TapeNode& update, Use& read) {
  for (size_t axis = 0; axis < read.at.size(); ++axis) {
    const AxisRule& rule = update.rules()[axis];
    const Index& at = read.at[axis];
    const Index moving = at - at.invariant_part();
    if (const Atom* atom = moving.sole_atom(); rule.count == 1 && atom != nullptr && atom->kind == Atom::Kind::var)
      read.pins.emplace_back(atom->var, update.start(axis) - at.invariant_part());
    read.at[axis] = rule.count == 1 ? Index(0) : div(at - update.start(axis), rule.step);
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
  const std::vector<AxisRule>& rules = tape[gather].rules();
  size_t axis = 0;
  while (rules[axis].axis != AxisRule::gathered) ++axis;
  return tape[tape[gather].inputs[0]].shape[axis];
}

Shape part_shape(const Op& update) {
  Shape shape;
  for (const AxisRule& rule : update.rules()) shape.push_back(rule.count);
  return shape;
}

bool writes_planes(const Op& op) {
  if (!op.is<ops::Update>() || op.shape.empty()) return false;
  const auto is_whole = [](int64_t extent, const AxisRule& rule) { return rule.count == extent; };
  return std::equal(op.shape.begin() + 1, op.shape.end(), op.rules().begin() + 1, is_whole);
}

Coordinates in_whole(const TapeNode& update, const Coordinates& in_part) {
  Coordinates at;
  for (size_t axis = 0; axis < in_part.size(); ++axis) {
    at.push_back(in_part[axis] * update.rules()[axis].step + update.start(axis));
  }
  return at;
}

Use read_of_input(const Tape& tape, NodeId id, const Use& use, size_t input) {
  const TapeNode& node = tape[id];
  const Shape& shape = tape[node.inputs[input]].shape;
  Use read{use.nest, use.at, use.reductions, use.pins, use.gathers, use.stepped};
  if (node.is<ops::View>()) {
    read.at = through_view(node, use, shape);
  } else if (node.is<ops::Gather>() && input == 0) {
    read.at = through_view(node, use, shape);
    ++read.gathers;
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
  while (read.gathers == 0 && !read.reductions.empty() && !any_of(read.reductions.back(), varies))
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
      const Index distance = at - value;
      if (pinned == *var && distance.is_constant() && std::abs(distance.constant()) <= tuning::near_distance) {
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
  if (wraps && !offset.fixed()) return std::nullopt;
  return offset;
}

bool reads_own_element(const Use& use, const LoopNest& nest, const Shape& shape) {
  const Shape extents = squeezed(shape);
  return extents.size() == nest.domain.size() && use.reductions.empty() &&
         std::equal(extents.begin(), extents.end(), nest.domain.begin(),
                    [](int64_t extent, const Var& var) { return extent == var.extent(); }) &&
         use.at == spread(nest.domain, shape);
}

}  // namespace sinter::jit
