#include "loops/lines.hpp"

#include <algorithm>
#include <optional>

#include "base/containers.hpp"
#include "fuse/reads.hpp"
#include "ir/loop_body.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// For each axis, the variable of the lines that it runs across, if any.
using Roles = std::vector<std::optional<Var>>;

/// The axes from `begin` up to `end` lie within a line.
Roles roles_apart_from(const Shape& shape, size_t begin, size_t end) {
  Roles roles(shape.size());
  size_t count = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && (axis < begin || axis >= end)) roles[axis] = LoopBody::line_var(count++, shape[axis]);
  }
  return roles;
}

Shape lines_of(const Roles& roles) {
  Shape lines;
  for (const std::optional<Var>& var : roles) {
    if (var) lines.push_back(var->extent());
  }
  return lines;
}

bool is_short(const Shape& shape, const Roles& roles) {
  return element_count(shape) / element_count(lines_of(roles)) <= tuning::short_reduction;
}

/// The most lines first.
std::vector<Roles> choices_for(const Shape& shape) {
  std::vector<Roles> choices{roles_apart_from(shape, 0, 0)};
  for (size_t begin = shape.size(); begin-- > 0;) {
    for (size_t end = begin + 1; end <= shape.size(); ++end) {
      const Roles roles = roles_apart_from(shape, begin, end);
      if (shape[begin] != 1 && shape[end - 1] != 1 && is_short(shape, roles)) choices.push_back(roles);
    }
  }
  std::stable_sort(choices.begin(), choices.end(), [](const Roles& a, const Roles& b) {
    return element_count(lines_of(a)) > element_count(lines_of(b));
  });
  return choices;
}

/// An array that lacks some of the frame's lines is computed alike by all of them.
std::optional<Roles> roles_beside(const Shape& shape, const Shape& frame, const Roles& of_frame) {
  if (shape == frame) return of_frame;
  for (const Roles& roles : choices_for(shape)) {
    if (lines_of(roles) == lines_of(of_frame)) return roles;
  }
  Roles roles(shape.size());
  for (size_t back = 1; back <= std::min(shape.size(), frame.size()); ++back) {
    if (shape[shape.size() - back] == frame[frame.size() - back])
      roles[shape.size() - back] = of_frame[frame.size() - back];
  }
  return is_short(shape, roles) ? std::optional(roles) : std::nullopt;
}

std::vector<Coordinates> elements_of(const Shape& shape, const Roles& roles) {
  Shape within = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) within[axis] = roles[axis] ? 1 : shape[axis];
  std::vector<Coordinates> elements;
  for (int64_t element = 0; element < element_count(within); ++element) {
    Coordinates& at = elements.emplace_back(unflatten(element, within));
    for (size_t axis = 0; axis < shape.size(); ++axis) at[axis] = roles[axis] ? Index(*roles[axis]) : at[axis];
  }
  return elements;
}

}  // namespace

std::vector<NodeId> moving_writes(const Step& step, size_t state) {
  std::vector<NodeId> writes;
  NodeId id = step.next[state];
  for (; step.tape[id].is<ops::Update>(); id = step.tape[id].inputs[0]) writes.insert(writes.begin(), id);
  const auto moves = [&](NodeId write) {
    return any_of(step.tape[write].starts, [&](const Index& start) { return start.uses(step.counter); });
  };
  return id == state && any_of(writes, moves) ? writes : std::vector<NodeId>();
}

std::vector<Lines> ways_into_lines(const Step& step) {
  std::vector<Shape> shapes;
  for (size_t state = 0; state < step.next.size(); ++state) {
    const std::vector<NodeId> writes = moving_writes(step, state);
    shapes.push_back(writes.empty() ? step.tape[state].shape : part_shape(step.tape[writes[0]]));
  }
  const Shape frame = *std::max_element(
      shapes.begin(), shapes.end(), [](const Shape& a, const Shape& b) { return element_count(a) < element_count(b); });
  std::vector<Lines> ways;
  for (const Roles& of_frame : choices_for(frame)) {
    Lines lines{lines_of(of_frame), {}};
    for (const Shape& shape : shapes) {
      if (const std::optional<Roles> roles = roles_beside(shape, frame, of_frame))
        lines.elements.push_back(elements_of(shape, *roles));
    }
    if (lines.elements.size() == shapes.size()) ways.push_back(std::move(lines));
  }
  return ways;
}

}  // namespace sinter::jit
