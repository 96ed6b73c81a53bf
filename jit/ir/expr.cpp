#include "ir/expr.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/containers.hpp"
#include "base/hash.hpp"

namespace sinter::jit {
namespace {

bool is_constant(Expr expr) { return expr->is<forms::Constant>(); }
bool is_true(Expr constant) { return constant->as<forms::Constant>().bits != 0; }

/// 4q + 3 < 12 and 4q + 1 < 12 both become q < 3, so that neighbouring lanes share one test.
Index lowest_terms(const Index& index) {
  int64_t common = 0;
  for (const Index::Summand& term : index.terms()) common = std::gcd(common, term.factor);
  return common > 1 ? div(index, common) : index;
}

/// A number that tells most forms of one kind apart.
uint64_t detail_of(const Form& form) {
  return form.match([](forms::Constant constant) -> uint64_t { return constant.bits; },
                    [](forms::Scalar scalar) -> uint64_t { return scalar.node; },
                    [](forms::Load load) -> uint64_t { return load.memory->buffer; },
                    [](forms::Apply apply) { return static_cast<uint64_t>(apply.opcode); },
                    [](forms::Carried carried) -> uint64_t { return carried.id; },
                    [](forms::Pick pick) -> uint64_t { return pick.part; }, [](auto) { return uint64_t{0}; });
}

VarSet free_vars(const ExprNode& node) {
  VarSet vars;
  for (Expr operand : node.operands) vars.add(operand->free);
  for (const Index& index : node.indices) vars.add(index.vars());
  for (const Axis& axis : node.axes) {
    vars.add(axis.begin.vars());
    vars.add(axis.end.vars());
  }
  for (const Axis& axis : node.axes) vars.remove(axis.var);
  return vars;
}

}  // namespace

const Memory* ExprNode::memory() const {
  if (is<forms::Load>()) return as<forms::Load>().memory;
  if (is<forms::Gather>()) return as<forms::Gather>().memory;
  return is<forms::VectorLoad>() ? as<forms::VectorLoad>().memory : nullptr;
}

size_t Builder::Hash::operator()(Expr expr) const {
  uint64_t hash = hash_combine(expr->form.index(), detail_of(expr->form));
  for (Expr operand : expr->operands) hash = hash_combine(hash, operand->id);
  for (const Index& index : expr->indices) hash = hash_combine(hash, index.hash());
  return hash;
}

bool Builder::Same::operator()(Expr a, Expr b) const {
  return a->form == b->form && a->type == b->type && a->operands == b->operands && a->indices == b->indices &&
         a->axes == b->axes;
}

Expr Builder::simplify(ExprNode& node) {
  const Exprs& operands = node.operands;
  if (node.is<forms::Negative>()) {
    const Range range = node.indices[0].range();
    if (range.high < 0 || range.low >= 0) return truth(range.high < 0);
    node.indices[0] = lowest_terms(node.indices[0]);
  }
  if (!node.is<forms::Apply>()) return nullptr;
  if (node.applies(Opcode::cast) && operands[0]->type == node.type) return operands[0];
  if (node.applies(Opcode::where) && is_constant(operands[0])) return operands[is_true(operands[0]) ? 1 : 2];
  if (node.applies(Opcode::where) && operands[1] == operands[2]) return operands[1];
  if (node.applies(Opcode::logical_and)) {
    if (is_constant(operands[0])) return operands[is_true(operands[0]) ? 1 : 0];
    if (is_constant(operands[1])) return operands[is_true(operands[1]) ? 0 : 1];
  }
  return nullptr;
}

Expr Builder::make(ExprNode node) {
  if (Expr simpler = simplify(node)) return simpler;
  if (const auto known = known_.find(&node); known != known_.end()) return *known;
  node.id = nodes_.size();
  node.free = free_vars(node);
  return *known_.insert(&nodes_.emplace_back(std::move(node))).first;
}

Expr Builder::number(DType type, double value) {
  return constant(type, is_float(type) ? bits_of_real(type, value) : static_cast<Bits>(value));
}

Expr Builder::within(const Index& index, const Index& begin, const Index& end) {
  Expr from_begin = less(begin - 1, index);
  return both(from_begin, less(index, end));
}

Expr Builder::load(const Memory* memory, std::vector<Index> indices) {
  return make({forms::Load{memory}, memory->type, {}, std::move(indices)});
}

Expr Builder::apply(Opcode opcode, Exprs operands, bool fast_math) {
  const DType type = detail::result_type(opcode, operands.back()->type);
  return make({forms::Apply{opcode, fast_math}, type, std::move(operands)});
}

Expr Builder::pick(Expr tuple, size_t part) {
  const bool is_vector = !tuple->is<forms::Reduction, forms::Loop>();
  return make({forms::Pick{part}, is_vector ? tuple->type : tuple->operands[part]->type, {tuple}});
}

Expr Builder::reduction(Combiner combiner, Exprs element, std::vector<Axis> axes) {
  const DType type = element[0]->type;
  return make({forms::Reduction{combiner}, type, std::move(element), {}, std::move(axes)});
}

Exprs Builder::parts(Expr reduction) {
  Exprs all;
  for (size_t part = 0; part < reduction->operands.size(); ++part) all.push_back(pick(reduction, part));
  return all;
}

Exprs Builder::carried(const Var& step, const Exprs& first, const VarSet& depends) {
  std::vector<Index> varies{step};
  VarSet outer = depends;
  for (Expr value : first) outer.add(value->free);
  for (int id = 0; id < next_var_; ++id) {
    // The range is a placeholder: these indices are compared and substituted, and never computed.
    if (const Var var{id, {0, 1}}; outer.has(var) && var != step) varies.emplace_back(var);
  }
  Exprs values;
  for (Expr value : first) values.push_back(make({forms::Carried{nodes_.size()}, value->type, {value}, varies}));
  return values;
}

Expr Builder::loop(const Axis& axis, Exprs carried, const Exprs& next, bool may_settle) {
  const DType type = carried[0]->type;
  append(carried, next);
  return make({forms::Loop{may_settle}, type, std::move(carried), {}, {axis}});
}

Exprs Builder::loop(const Axis& axis, const Exprs& first, const VarSet& depends,
                    const std::function<Exprs(const Exprs&)>& next) {
  const Exprs values = carried(axis.var, first, depends);
  Expr whole = loop(axis, values, next(values));
  Exprs results;
  for (size_t part = 0; part < first.size(); ++part) results.push_back(pick(whole, part));
  return results;
}

Exprs Builder::rewrite(const Exprs& roots, const std::function<Expr(Expr, ExprNode&)>& change) {
  std::unordered_map<Expr, Expr> renewed;
  for (Expr old : reachable(roots)) {
    ExprNode copy = *old;
    for (Expr& operand : copy.operands) operand = renewed.at(operand);
    renewed[old] = change(old, copy);
  }
  Exprs results;
  for (Expr root : roots) results.push_back(renewed.at(root));
  return results;
}

std::vector<Exprs> Builder::substitute_each(const Exprs& roots, const Var& var,
                                            const std::vector<Index>& replacements) {
  std::unordered_map<Expr, Exprs> renewed;
  const auto copy_of = [&](Expr old, size_t copy) { return old->free.has(var) ? renewed.at(old)[copy] : old; };
  for (Expr old : varying_with(var, roots)) {
    Exprs copies;
    for (const Index& replacement : replacements) {
      ExprNode node = *old;
      for (Expr& operand : node.operands) operand = copy_of(operand, copies.size());
      for (Index& index : node.indices) index = index.substitute(var, replacement);
      for (Axis& axis : node.axes) {
        axis.begin = axis.begin.substitute(var, replacement);
        axis.end = axis.end.substitute(var, replacement);
      }
      copies.push_back(make(std::move(node)));
    }
    renewed[old] = std::move(copies);
  }
  std::vector<Exprs> results(replacements.size());
  for (size_t copy = 0; copy < results.size(); ++copy) {
    for (Expr root : roots) results[copy].push_back(copy_of(root, copy));
  }
  return results;
}

Exprs reachable(const Exprs& roots, const std::function<bool(Expr)>& enter) {
  Exprs found;
  std::unordered_set<Expr> seen;
  const auto visit = [&](Expr expr) {
    if (seen.insert(expr).second && (!enter || enter(expr))) found.push_back(expr);
  };
  for (Expr root : roots) visit(root);
  for (size_t next = 0; next < found.size(); ++next) {  // it grows
    for (Expr operand : found[next]->operands) visit(operand);
  }
  std::sort(found.begin(), found.end(), [](Expr a, Expr b) { return a->id < b->id; });
  return found;
}

Exprs varying_with(const Var& var, const Exprs& roots) {
  return reachable(roots, [&](Expr expr) { return expr->free.has(var); });
}

}  // namespace sinter::jit
