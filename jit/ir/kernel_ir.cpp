#include "ir/kernel_ir.hpp"

#include "base/containers.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {

Shape Stage::shape() const { return shape_of(domain); }

Exprs Stage::roots() const {
  Exprs roots = roots_of(stores);
  append(roots, operands);
  if (value != nullptr) roots.push_back(value);
  return roots;
}

void set_roots(Stores& stores, const Exprs& roots) {
  auto root = roots.begin();
  for (Store& store : stores) {
    store.value = *root++;
    store.guard = *root++;
    if (store.offset != nullptr) store.offset = *root++;
  }
}

void Stage::set_roots(const Exprs& roots) {
  jit::set_roots(stores, roots);
  std::copy_n(roots.begin() + std::ssize(roots_of(stores)), operands.size(), operands.begin());
  if (value != nullptr) value = roots.back();
}

Exprs KernelIR::roots() const {
  Exprs roots;
  for (const Stage& stage : stages) append(roots, stage.roots());
  return roots;
}

Exprs roots_of(const Stores& stores) {
  Exprs roots;
  for (const Store& store : stores) {
    roots.insert(roots.end(), {store.value, store.guard});
    if (store.offset != nullptr) roots.push_back(store.offset);
  }
  return roots;
}

Shape shape_of(const std::vector<Var>& vars) {
  Shape shape;
  for (const Var& var : vars) shape.push_back(var.extent());
  return shape;
}

std::vector<Var> vars_of(const std::vector<Axis>& axes) {
  std::vector<Var> vars;
  vars.reserve(axes.size());
  for (const Axis& axis : axes) vars.push_back(axis.var);
  return vars;
}

Stores substitute_each(Builder& builder, const Stores& stores, const Var& var, const std::vector<Index>& replacements) {
  const std::vector<Exprs> copies = builder.substitute_each(roots_of(stores), var, replacements);
  Stores result(stores.size() * copies.size());
  for (size_t copy = 0; copy < copies.size(); ++copy) {
    Stores own = stores;
    set_roots(own, copies[copy]);
    for (size_t i = 0; i < own.size(); ++i) {
      own[i].index = own[i].index.substitute(var, replacements[copy]);
      result[i * copies.size() + copy] = std::move(own[i]);
    }
  }
  return result;
}

Exprs load_parts(Builder& builder, const Memories& memories, const Index& place) {
  Exprs loads;
  for (const Memory* memory : memories) loads.push_back(builder.load(memory, {place}));
  return loads;
}

Stores store_parts(Builder& builder, const Memories& memories, const Index& place, const Exprs& values) {
  Stores stores;
  for (const Memory* memory : memories) stores.push_back({memory, place, values[stores.size()], builder.truth(true)});
  return stores;
}

void restrict_to(Builder& builder, Stores& stores, Expr condition) {
  for (Store& store : stores) store.guard = builder.both(store.guard, condition);
}

void rewrite(Builder& builder, Stage& stage, const Change& change) {
  stage.set_roots(builder.rewrite(stage.roots(), change));
}

std::vector<Index> progression(const Index& first, int64_t count, int64_t step) {
  std::vector<Index> indices;
  for (int64_t i = 0; i < count; ++i) indices.push_back(first + i * step);
  return indices;
}

Exprs outer_reductions(const Exprs& roots) {
  const Exprs reductions = find_all<forms::Reduction>(roots);
  VarSet bound;
  for (Expr reduction : reductions) {
    for (const Axis& axis : reduction->axes) bound.add(axis.var);
  }
  for (Expr loop : find_all<forms::Loop>(roots)) bound.add(loop->axes[0].var);
  Exprs outer;
  for (Expr reduction : reductions) {
    if (!reduction->free.meets(bound)) outer.push_back(reduction);
  }
  return outer;
}

bool feed_each_other(const Exprs& reductions) {
  Exprs operands;
  for (Expr reduction : reductions) append(operands, reduction->operands);
  return any_of(find_all<forms::Reduction>(operands), [&](Expr inner) { return contains(reductions, inner); });
}

std::vector<Var> row_vars(const Stage& stage) {
  std::vector<Var> reduced;
  for (Expr reduction : find_all<forms::Reduction>(stage.roots())) append(reduced, vars_of(reduction->axes));
  std::vector<Var> rows = stage.domain;
  std::erase_if(rows, [&](const Var& var) {
    return !contains(reduced, var) &&
           !any_of(stage.stores, [&](const Store& store) { return store.reduces_columns() && store.index.uses(var); });
  });
  return rows;
}

bool works_in_place(const Stores& stores) {
  if (any_of(stores, [](const Store& store) { return store.mode >= Store::Mode::add; })) return true;
  return any_of(reachable(roots_of(stores)), [&](Expr expr) {
    return any_of(stores, [&](const Store& store) { return store.memory == expr->memory(); });
  });
}

void verify(const KernelIR& ir) {
  for (size_t position = 0; position < ir.stages.size(); ++position) {
    const Stage& stage = ir.stages[position];
    VarSet domain;
    for (const Var& var : stage.domain) domain.add(var);
    if (stage.step) domain.add(*stage.step);
    for (Expr root : stage.roots()) require(root->free.within(domain), "a variable has no loop");
    for (const Store& store : stage.stores) {
      require(store.value->type == store.memory->type, "a store changes the type");
      require(store.index.range().within(0, store.memory->size - 1), "a store leaves its buffer");
    }
    for (Expr read : find_all<forms::StageRead>(stage.roots())) {
      const size_t source = read->as<forms::StageRead>().stage;
      require(source < position && ir.stages[source].value != nullptr, "a stage is read too early");
    }
  }
}

}  // namespace sinter::jit
