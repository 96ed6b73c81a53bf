#include "schedule/tree_builder.hpp"

#include <utility>

namespace sinter::jit {

Var TreeBuilder::lanes(int64_t width) {
  for (const Var& known : schedule_.lanes) {
    if (known.extent() == width) return known;
  }
  return schedule_.lanes.emplace_back(builder_.var(width));
}

std::vector<Var> TreeBuilder::grid(const Shape& counts) {
  const Var group = groups(element_count(counts));
  std::vector<Var> coordinates;
  for (const int64_t count : counts) coordinates.push_back(builder_.var(count));
  add(statements::Unflatten{group, coordinates});
  return coordinates;
}

statements::Tile TreeBuilder::tile(const Index& number, int64_t size, int64_t extent) {
  statements::Tile ends{number, size, extent, builder_.var({0, extent}), builder_.var({0, extent})};
  add(ends);
  return ends;
}

Var TreeBuilder::let(const Index& value, Range range) {
  const Var var = builder_.var(range);
  let(var, value);
  return var;
}

Exprs TreeBuilder::declare(const Exprs& firsts) {
  Exprs variables;
  for (Expr first : firsts) variables.push_back(builder_.variable(first->type));
  add(statements::Declare{variables, firsts});
  return variables;
}

void TreeBuilder::loops(std::span<const Axis> axes, const std::function<void()>& body) {
  if (axes.empty()) return body();
  loop(axes[0], [&] { loops(axes.subspan(1), body); });
}

void TreeBuilder::loop(const Axis& axis, const Exprs& carried, const std::function<Exprs()>& body) {
  Exprs next;
  Block statements = block([&] { next = body(); });
  add(statements::Loop{axis, std::move(statements), carried, std::move(next)});
}

Block TreeBuilder::block(const std::function<void()>& body) {
  Block outer = std::exchange(open_, {});
  body();
  return std::exchange(open_, std::move(outer));
}

Schedule TreeBuilder::finish(std::string name) {
  if (schedule_.group == Var()) groups(1);
  if (schedule_.item == Var()) items(1);
  schedule_.name = std::move(name);
  schedule_.body = std::move(open_);
  return std::move(schedule_);
}

}  // namespace sinter::jit
