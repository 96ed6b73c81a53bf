#include "ir/loop_body.hpp"

#include "base/containers.hpp"

namespace sinter::jit {

Exprs LoopBody::roots() const {
  Exprs all = firsts;
  append(all, next);
  append(all, roots_of(stores));
  if (steps_are_equal != nullptr) all.push_back(steps_are_equal);
  return all;
}

Index LoopBody::placed(const Index& index, const std::vector<Var>& own, const Coordinates& at) const {
  Index result = index.substitute(step, own[0]);
  for (size_t axis = 0; axis + 1 < own.size(); ++axis) result = result.substitute(reduced[axis], own[axis + 1]);
  for (size_t axis = 0; axis < line.size(); ++axis) result = result.substitute(line[axis], at[axis]);
  return result;
}

}  // namespace sinter::jit
