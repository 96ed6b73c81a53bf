#pragma once

// Builds a schedule from the top down. Each call adds a statement to the block that is open.

#include <functional>

#include "ir/schedule.hpp"

namespace sinter::jit {

class TreeBuilder {
 public:
  TreeBuilder(Builder& builder, const Target& target, bool is_specialised) : builder_(builder), target_(target) {
    schedule_.is_specialised = is_specialised;
  }

  Builder& builder() const { return builder_; }
  const Target& target() const { return target_; }
  bool is_specialised() const { return schedule_.is_specialised; }

  /// The two loops at the root. Without a call, there is one group, or one item.
  Var groups(int64_t count) { return schedule_.group = builder_.var(count); }
  Var items(int64_t count) { return schedule_.item = builder_.var(count); }
  /// The lanes of a vector of this width.
  Var lanes(int64_t width);

  /// Divides a domain among the groups, and returns a group's coordinates.
  std::vector<Var> grid(const Shape& counts);
  /// Tile `number` of those that cover `extent`, for a variable of that extent.
  statements::Tile tile(const Index& number, int64_t size, int64_t extent);

  void add(Statement statement) { open_.push_back(std::move(statement)); }
  /// The constants of `value` are sizes.
  void bind(const Var& var, const Index& value) { add(statements::Let{var, value, false}); }
  /// They are the schedule's own. A narrower range states what is known, and a wider one keeps a test from folding.
  void let(const Var& var, const Index& value) { add(statements::Let{var, value, true}); }
  Var let(const Index& value, Range range);
  void compute(Exprs roots) { add(statements::Compute{std::move(roots)}); }
  void write(Stores stores) { add(statements::Write{std::move(stores)}); }
  void barrier(bool is_global = false) { add(statements::Barrier{is_global}); }
  /// New variables, for loops to carry.
  Exprs declare(const Exprs& firsts);

  void when(Expr condition, const std::function<void()>& body) { add(statements::If{condition, block(body)}); }
  void loop(const Axis& axis, const std::function<void()>& body) { add(statements::Loop{axis, block(body)}); }
  /// One within another, the first outermost.
  void loops(std::span<const Axis> axes, const std::function<void()>& body);
  /// `body` returns the next values of the variables.
  void loop(const Axis& axis, const Exprs& carried, const std::function<Exprs()>& body);

  Schedule finish(std::string name);

 private:
  Block block(const std::function<void()>& body);

  Builder& builder_;
  const Target& target_;
  Schedule schedule_;
  Block open_;
};

}  // namespace sinter::jit
