#include "ir/schedule.hpp"

#include "base/containers.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {
namespace {

using namespace statements;

/// What holds at one place in the tree. A block works on a copy.
class Verifier {
 public:
  Verifier(const Schedule& schedule, std::unordered_set<Expr>& seen) : seen_(seen) {
    bind(schedule.group, {});
    bind(schedule.item, {});
    for (const Var& lane : schedule.lanes) bind(lane, {});
    if (schedule.item.extent() > 1) by_item_.add(schedule.item);
  }

  void check(const Block& block) {
    for (const Statement& statement : block) statement.match([&](const auto& kind) { check(kind); });
  }

 private:
  void use(const VarSet& vars) const { require(vars.within(bound_), "a variable is used outside its loop"); }

  void use(const Exprs& roots) const {
    for (Expr root : roots) use(root->free);
    for (Expr expr : reachable(roots, [&](Expr each) { return seen_.insert(each).second; }))
      require(!expr->is<forms::Reduction, forms::StageRead>(), "a schedule has left a reduction or a stage as it was");
  }

  void use(const Stores& stores) const {
    use(roots_of(stores));
    for (const Store& store : stores) use(store.index.vars());
  }

  void bind(const Var& var, std::initializer_list<Index> sources) {
    require(!bound_.has(var), "a variable is bound twice");
    for (const Index& source : sources) {
      use(source.vars());
      if (source.vars().meets(by_item_)) by_item_.add(var);
    }
    bound_.add(var);
  }

  void check(const Let& let) { bind(let.var, {let.value}); }

  void check(const Unflatten& unflatten) {
    for (const Var& coordinate : unflatten.coordinates) bind(coordinate, {unflatten.number});
  }

  void check(const Tile& tile) {
    bind(tile.begin, {tile.number});
    bind(tile.end, {tile.number});
  }

  void check(const Compute& /*whatever is ready*/) const {}
  void check(const Write& write) const { use(write.stores); }

  void check(const Declare& declare) {
    require(declare.variables.size() == declare.firsts.size(), "a variable has no first value");
    use(declare.firsts);
    append(declared_, declare.variables);
  }

  void check(const Loop& loop) const {
    Verifier inner = *this;
    inner.bind(loop.axis.var, {loop.axis.begin, loop.axis.end});
    inner.diverges_ |= inner.by_item_.has(loop.axis.var);
    inner.check(loop.body);
    inner.use(loop.next);
    require(loop.carried.size() == loop.next.size(), "a carried variable has no next value");
    for (Expr variable : loop.carried) require(contains(declared_, variable), "a loop carries what is not declared");
  }

  void check(const If& branch) const {
    use(Exprs{branch.condition});
    Verifier inner = *this;
    inner.diverges_ |= branch.condition->free.meets(by_item_);
    inner.check(branch.body);
  }

  void check(const VectorLoop& loop) const {
    const auto within = [&](const Var& var, const Stores& stores) {
      Verifier inner = *this;
      inner.bind(var, {loop.begin, loop.end});
      inner.use(stores);
    };
    within(loop.var, loop.stores);
    for (const VectorLoop::Stretch& stretch : loop.stretches) {
      within(stretch.pass, stretch.stores);
      require(!stretch.overlaps || !works_in_place(loop.stores), "a store that works in place is made twice");
    }
  }

  void check(const Barrier& /*barrier*/) const { require(!diverges_, "not all items reach a barrier"); }

  void check(const Call& call) const {
    for (const Call::Argument& argument : call.arguments) {
      if (argument.is<Index>()) use(argument.as<Index>().vars());
      if (argument.is<Call::Pointer>()) use(argument.as<Call::Pointer>().offset.vars());
    }
  }

  std::unordered_set<Expr>& seen_;
  VarSet bound_, by_item_;  // and those that differ among a group's items
  Exprs declared_;
  bool diverges_ = false;
};

}  // namespace

void verify(const Schedule& schedule, const Target& target) {
  require(schedule.item.extent() <= target.max_group_size, "a group is larger than the device allows");
  std::unordered_set<Expr> seen;
  Verifier(schedule, seen).check(schedule.body);
}

}  // namespace sinter::jit
