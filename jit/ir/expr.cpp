#include "ir/expr.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "base/containers.hpp"
#include "base/hash.hpp"
#include "base/operations.hpp"
#include "base/user_function.hpp"

namespace sinter::jit {
namespace {

bool is_constant(Expr expr) { return expr->form == Form::constant; }

/// 4q + 3 < 12 and 4q + 1 < 12 both become q < 3, so that neighbouring lanes share one test.
Index lowest_terms(const Index& index) {
  int64_t common = 0;
  for (const Index::Term& term : index.terms()) common = std::gcd(common, term.factor);
  return common > 1 ? div(index, common) : index;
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

size_t Builder::Hash::operator()(Expr expr) const {
  uint64_t hash = hash_combine(static_cast<uint64_t>(expr->form) << 8 | static_cast<uint64_t>(expr->op), expr->number);
  for (Expr operand : expr->operands) hash = hash_combine(hash, operand->id);
  for (const Index& index : expr->indices) hash = hash_combine(hash, index.hash());
  return expr->memory != nullptr ? hash_combine(hash, expr->memory->buffer) : hash;
}

bool Builder::Same::operator()(Expr a, Expr b) const {
  const auto fields = [](Expr e) {
    return std::tie(e->form, e->type, e->number, e->op, e->combiner, e->fast_math, e->memory, e->function, e->operands);
  };
  return fields(a) == fields(b) && a->indices == b->indices && a->axes == b->axes;
}

Expr Builder::simplify(ExprNode& node) {
  const Exprs& operands = node.operands;
  if (node.form == Form::negative) {
    const Range range = node.indices[0].range();
    if (range.high < 0 || range.low >= 0) return truth(range.high < 0);
    node.indices[0] = lowest_terms(node.indices[0]);
  }
  if (node.form != Form::apply) return nullptr;
  if (node.op == Op::cast && operands[0]->type == node.type) return operands[0];
  if (node.op == Op::where && is_constant(operands[0])) return operands[operands[0]->number != 0 ? 1 : 2];
  if (node.op == Op::where && operands[1] == operands[2]) return operands[1];
  if (node.op == Op::logical_and) {
    if (is_constant(operands[0])) return operands[operands[0]->number != 0 ? 1 : 0];
    if (is_constant(operands[1])) return operands[operands[1]->number != 0 ? 0 : 1];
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
  return make({.form = Form::load, .type = memory->type, .indices = std::move(indices), .memory = memory});
}

Expr Builder::apply(Op op, Exprs operands, bool fast_math) {
  const DType type = detail::result_type(op, operands.back()->type);
  return make({.form = Form::apply, .type = type, .operands = std::move(operands), .op = op, .fast_math = fast_math});
}

Expr Builder::pick(Expr tuple, size_t part) {
  return make({Form::pick, tuple->form == Form::packet ? tuple->type : tuple->operands[part]->type, part, {tuple}});
}

Exprs Builder::parts(Expr fold) {
  Exprs all;
  for (size_t part = 0; part < fold->operands.size(); ++part) all.push_back(pick(fold, part));
  return all;
}

Exprs Builder::loop(const Axis& axis, const Exprs& first, const VarSet& depends,
                    const std::function<Exprs(const Exprs&)>& next, bool may_settle) {
  std::vector<Index> varies{axis.var};
  VarSet outer = depends;
  for (Expr value : first) outer.add(value->free);
  for (int id = 0; id < next_var_; ++id) {
    // The range is a placeholder: these indices are compared and substituted, and never computed.
    if (const Var var{id, {0, 1}}; outer.has(var) && var != axis.var) varies.emplace_back(var);
  }
  Exprs operands;
  for (Expr value : first) operands.push_back(make({Form::carried, value->type, nodes_.size(), {value}, varies}));
  append(operands, next(operands));
  Expr whole = make({.form = Form::loop,
                     .type = first[0]->type,
                     .number = may_settle ? 1U : 0U,
                     .operands = std::move(operands),
                     .axes = {axis}});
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
  for (Expr old : reachable(roots, [&](Expr expr) { return expr->free.has(var); })) {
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

Exprs find_all(const Exprs& roots, Form form) {
  Exprs found = reachable(roots);
  std::erase_if(found, [&](Expr expr) { return expr->form != form; });
  return found;
}

int64_t own_cost(Expr expr) {
  switch (expr->form) {
    case Form::apply: return expr->function != nullptr ? expr->function->cost() : info(expr->op).cost;
    case Form::draw: return is_float(expr->type) ? 48 : 16;
    case Form::fold: return 2 * static_cast<int64_t>(expr->operands.size());
    case Form::gather: return 4;
    case Form::load:
    case Form::read:
    case Form::position:
    case Form::negative: return 1;
    default: return 0;
  }
}

int64_t cost(const Exprs& roots) {
  int64_t total = 0;
  for (Expr expr : reachable(roots)) total += own_cost(expr);
  return total;
}

double work(const Exprs& roots) {
  const Exprs all = reachable(roots);
  std::vector<Axis> axes;
  for (Expr expr : all) {
    for (const Axis& axis : expr->axes) add_once(axes, axis);
  }
  double total = 0;
  for (Expr expr : all) {
    auto repeated = static_cast<double>(own_cost(expr));
    for (const Axis& axis : axes) {
      if (expr->free.has(axis.var) || contains(expr->axes, axis)) repeated *= static_cast<double>(axis.trips());
    }
    total += repeated;
  }
  return total;
}

std::string to_string(const Exprs& roots) {
  static constexpr std::array<std::string_view, 17> forms = {
      "constant", "scalar", "position", "negative", "load", "gather",   "packet", "read",    "draw",
      "apply",    "fold",   "loop",     "carried",  "pick", "exchange", "first",  "variable"};
  std::string text;
  for (Expr expr : reachable(roots)) {
    const std::string_view name =
        expr->form == Form::apply ? info(expr->op).name : forms[static_cast<size_t>(expr->form)];
    text += fmt::format("e{} = {} {}", expr->id, name_of(expr->type), name);
    if (expr->form != Form::apply)
      text += fmt::format(" #{}", expr->memory != nullptr ? expr->memory->buffer : expr->number);
    for (Expr operand : expr->operands) text += fmt::format(" e{}", operand->id);
    for (const Index& index : expr->indices) text += fmt::format(" [{}]", to_string(index));
    for (const Axis& axis : expr->axes) {
      text += fmt::format(" for i{} in {} .. {}", axis.var.id, to_string(axis.begin), to_string(axis.end));
    }
    text += '\n';
  }
  return text;
}

}  // namespace sinter::jit
