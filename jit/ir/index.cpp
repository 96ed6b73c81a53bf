#include "ir/index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/containers.hpp"
#include "base/hash.hpp"

namespace sinter::jit {
namespace {

using AtomKind = Atom::Kind;

std::strong_ordering compare(const Atom& a, const Atom& b) {
  if (&a == &b) return std::strong_ordering::equal;
  if (a.kind != b.kind) return a.kind <=> b.kind;
  if (a.kind == AtomKind::var) return a.var.id <=> b.var.id;
  if (a.kind == AtomKind::parameter) return a.parameter.number <=> b.parameter.number;
  const std::strong_ordering left = a.left <=> b.left;
  return std::is_neq(left) ? left : a.right <=> b.right;
}

Index make_atom(AtomKind kind, const Index& left, const Index& right, Range range) {
  VarSet vars = left.vars();
  vars.add(right.vars());
  const uint64_t hash = hash_combine(hash_combine(static_cast<uint64_t>(kind), left.hash()), right.hash());
  const int weight = 1 + left.weight() + right.weight();
  return Index({1, std::make_shared<Atom>(Atom{kind, {}, left, right, range, std::move(vars), weight, hash})});
}

/// `index == quotient * divisor + rest`, where no term of `rest` is a multiple of the divisor.
struct Split {
  Index quotient, rest;
};

Split split(const Index& index, int64_t divisor) {
  Split parts{floor_div(index.constant(), divisor), floor_mod(index.constant(), divisor)};
  for (const Index::Summand& term : index.terms()) {
    if (term.factor % divisor == 0) {
      parts.quotient = parts.quotient + Index({term.factor / divisor, term.atom});
    } else {
      parts.rest = parts.rest + Index(term);
    }
  }
  return parts;
}

/// A split by a factor of the divisor whose rest cannot carry: (4q + 1) / 12 is q / 3.
std::optional<std::pair<int64_t, Split>> split_by_factor(const Index& index, int64_t divisor) {
  for (const Index::Summand& term : index.terms()) {
    const int64_t factor = std::gcd(term.factor, divisor);
    if (factor == 1) continue;
    Split parts = split(index, factor);
    if (parts.rest.range().within(0, factor - 1)) return std::pair(factor, std::move(parts));
  }
  return std::nullopt;
}

bool has_term(const Index& index, const Index::Summand& wanted, int64_t scale) {
  return any_of(index.terms(), [&](const Index::Summand& term) {
    return term.factor == wanted.factor * scale && std::is_eq(compare(*term.atom, *wanted.atom));
  });
}

/// For a term that is a multiple of x % n: if the index holds `times` n * (x / n), puts x - x % n in their place.
std::optional<Index> without_quotient(const Index& index, const Index::Summand& term, int64_t times) {
  if (term.atom->kind != AtomKind::mod) return std::nullopt;
  const int64_t divisor = term.atom->right.constant();
  const Index quotient = div(term.atom->left, divisor);
  if (!all_of(quotient.terms(), [&](const Index::Summand& part) { return has_term(index, part, times * divisor); }))
    return std::nullopt;
  return index + (term.atom->left - Index({1, term.atom}) - quotient * divisor) * times;
}

/// Joins n * (x / n) + x % n into x, which makes a reshape of contiguous data free.
Index recombine(const Index& index) {
  for (const Index::Summand& term : index.terms()) {
    if (const std::optional<Index> joined = without_quotient(index, term, term.factor)) return recombine(*joined);
  }
  return index;
}

}  // namespace

bool VarSet::has(const Var& var) const { return std::binary_search(ids_.begin(), ids_.end(), var.id); }

bool VarSet::meets(const VarSet& other) const {
  return any_of(ids_, [&](int id) { return contains(other.ids_, id); });
}

bool VarSet::within(const VarSet& other) const {
  return std::includes(other.ids_.begin(), other.ids_.end(), ids_.begin(), ids_.end());
}

void VarSet::add(const Var& var) {
  const auto place = std::lower_bound(ids_.begin(), ids_.end(), var.id);
  if (place == ids_.end() || *place != var.id) ids_.insert(place, var.id);
}

void VarSet::add(const VarSet& other) {
  for (const int id : other.ids_) add(Var{id, {}});
}

void VarSet::remove(const Var& var) { std::erase(ids_, var.id); }

Index::Index(const Var& var) {
  VarSet vars;
  vars.add(var);
  const uint64_t hash = hash_combine(0, static_cast<uint64_t>(var.id));
  terms_.push_back({1, std::make_shared<Atom>(Atom{AtomKind::var, var, {}, {}, var.range, std::move(vars), 1, hash})});
}

Index::Index(const Parameter& parameter) {
  const uint64_t hash = hash_combine(1, parameter.number);
  terms_.push_back(
      {1, std::make_shared<Atom>(Atom{AtomKind::parameter, {}, {}, {}, parameter.range, {}, 1, hash, parameter})});
}

Index Index::invariant_part() const {
  Index part = *this;
  std::erase_if(part.terms_, [](const Summand& term) { return !term.atom->vars.empty(); });
  return part;
}

int64_t Index::value_for(std::span<const int64_t> parameters) const {
  const auto value_of = [&](const Atom& atom) {
    if (atom.kind == AtomKind::parameter) return parameters[atom.parameter.number];
    const int64_t left = atom.left.value_for(parameters);
    const int64_t right = atom.right.value_for(parameters);
    if (atom.kind == AtomKind::div) return floor_div(left, right);
    if (atom.kind == AtomKind::mod) return floor_mod(left, right);
    return atom.kind == AtomKind::min ? std::min(left, right) : std::max(left, right);
  };
  int64_t value = constant_;
  for (const auto& [factor, atom] : terms_) value += factor * value_of(*atom);
  return value;
}

const Atom* Index::sole_atom() const {
  return constant_ == 0 && terms_.size() == 1 && terms_[0].factor == 1 ? terms_[0].atom.get() : nullptr;
}

Range Index::range() const {
  Range range{constant_, constant_};
  for (const auto& [factor, atom] : terms_) {
    range.low += factor * (factor > 0 ? atom->range.low : atom->range.high);
    range.high += factor * (factor > 0 ? atom->range.high : atom->range.low);
  }
  return range;
}

VarSet Index::vars() const {
  VarSet vars;
  for (const Summand& term : terms_) vars.add(term.atom->vars);
  return vars;
}

int Index::weight() const {
  int weight = 0;
  for (const Summand& term : terms_) weight += term.atom->weight;
  return weight;
}

uint64_t Index::hash() const {
  auto hash = static_cast<uint64_t>(constant_);
  for (const Summand& term : terms_) {
    hash = hash_combine(hash_combine(hash, term.atom->hash), static_cast<uint64_t>(term.factor));
  }
  return hash;
}

bool Index::uses(const Var& var) const {
  return any_of(terms_, [&](const Summand& term) { return term.atom->vars.has(var); });
}

bool Index::linear_in(const Var& var) const {
  return all_of(terms_,
                [&](const Summand& term) { return term.atom->kind == AtomKind::var || !term.atom->vars.has(var); });
}

int64_t Index::stride(const Var& var) const {
  for (const Summand& term : terms_) {
    if (term.atom->kind == AtomKind::var && term.atom->var == var) return term.factor;
  }
  return 0;
}

Index Index::substitute(const Var& var, const Index& replacement) const {
  if (!uses(var)) return *this;
  const auto rebuild = [&](const Atom& atom) {
    if (atom.kind == AtomKind::var) return replacement;
    const Index left = atom.left.substitute(var, replacement);
    const Index right = atom.right.substitute(var, replacement);
    if (atom.kind == AtomKind::div) return div(left, right.constant());
    if (atom.kind == AtomKind::mod) return mod(left, right.constant());
    return atom.kind == AtomKind::min ? min(left, right) : max(left, right);
  };
  Index result = constant_;
  for (const Summand& term : terms_) {
    result = result + (term.atom->vars.has(var) ? rebuild(*term.atom) * term.factor : Index(term));
  }
  return recombine(result);
}

Index operator+(const Index& a, const Index& b) {
  Index sum = a.constant_ + b.constant_;
  auto left = a.terms_.begin();
  auto right = b.terms_.begin();
  while (left != a.terms_.end() && right != b.terms_.end()) {
    const std::strong_ordering order = compare(*left->atom, *right->atom);
    if (std::is_eq(order)) {
      if (left->factor + right->factor != 0) sum.terms_.push_back({left->factor + right->factor, left->atom});
      ++left;
      ++right;
    } else {
      sum.terms_.push_back(std::is_lt(order) ? *left++ : *right++);
    }
  }
  sum.terms_.insert(sum.terms_.end(), left, a.terms_.end());
  sum.terms_.insert(sum.terms_.end(), right, b.terms_.end());
  return sum;
}

Index operator*(Index a, int64_t factor) {
  if (factor == 0) return 0;
  a.constant_ *= factor;
  for (Index::Summand& term : a.terms_) term.factor *= factor;
  return a;
}

// Structure decides before numbers do, so that the order of terms in a kernel's text does not vary with sizes.
std::strong_ordering operator<=>(const Index& a, const Index& b) {
  if (a.terms_.size() != b.terms_.size()) return a.terms_.size() <=> b.terms_.size();
  for (size_t i = 0; i < a.terms_.size(); ++i) {
    if (const auto order = compare(*a.terms_[i].atom, *b.terms_[i].atom); std::is_neq(order)) return order;
  }
  for (size_t i = 0; i < a.terms_.size(); ++i) {
    if (a.terms_[i].factor != b.terms_[i].factor) return a.terms_[i].factor <=> b.terms_[i].factor;
  }
  return a.constant_ <=> b.constant_;
}

// Most that differ do so only in a number, which an ordering would come to last.
bool operator==(const Index& a, const Index& b) {
  const auto are_equal = [](const Index::Summand& x, const Index::Summand& y) {
    return x.factor == y.factor && x.atom->hash == y.atom->hash && std::is_eq(compare(*x.atom, *y.atom));
  };
  return a.constant_ == b.constant_ &&
         std::equal(a.terms_.begin(), a.terms_.end(), b.terms_.begin(), b.terms_.end(), are_equal);
}

Index div(const Index& a, int64_t divisor) {
  const auto [quotient, rest] = split(a, divisor);
  const Range range{floor_div(rest.range().low, divisor), floor_div(rest.range().high, divisor)};
  if (range.low == range.high) return quotient + range.low;
  if (const auto parts = split_by_factor(rest, divisor)) {
    return quotient + div(parts->second.quotient, divisor / parts->first);
  }
  if (const Atom* inner = rest.sole_atom(); inner != nullptr && inner->kind == AtomKind::div) {
    return quotient + div(inner->left, inner->right.constant() * divisor);
  }
  return quotient + make_atom(AtomKind::div, rest, divisor, range);
}

Index mod(const Index& a, int64_t divisor) {
  Index rest = split(a, divisor).rest;
  for (const Index::Summand& term : rest.terms()) {
    if (term.atom->kind == AtomKind::mod && term.factor == 1 && term.atom->right.constant() % divisor == 0) {
      return mod(rest - Index(term) + term.atom->left, divisor);
    }
  }
  const int64_t turns = floor_div(rest.range().low, divisor);
  if (turns == floor_div(rest.range().high, divisor)) return rest - turns * divisor;
  if (const auto parts = split_by_factor(rest, divisor)) {
    return mod(parts->second.quotient, divisor / parts->first) * parts->first + parts->second.rest;
  }
  if (2 * rest.constant() > divisor) rest = rest - divisor;  // a roll by -1 stays a small offset
  return make_atom(AtomKind::mod, rest, divisor, {0, divisor - 1});
}

Index min(const Index& a, const Index& b) {
  const Range gap = (a - b).range();
  if (gap.high <= 0) return a;
  if (gap.low >= 0) return b;
  const Range x = a.range();
  const Range y = b.range();
  return make_atom(AtomKind::min, a, b, {std::min(x.low, y.low), std::min(x.high, y.high)});
}

Index max(const Index& a, const Index& b) {
  const Range gap = (a - b).range();
  if (gap.low >= 0) return a;
  if (gap.high <= 0) return b;
  const Range x = a.range();
  const Range y = b.range();
  return make_atom(AtomKind::max, a, b, {std::max(x.low, y.low), std::max(x.high, y.high)});
}

Index clamp(const Index& a, int64_t low, int64_t high) { return low == high ? Index(low) : min(max(a, low), high); }

Index flatten(std::span<const Index> coordinates, const Shape& shape) {
  Index position;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) position = position * shape[axis] + coordinates[axis];
  }
  return recombine(position);
}

Index without_opposed_quotients(const Index& index) {
  Index result = index;
  for (const Index::Summand& term : index.terms())
    result = without_quotient(result, term, -term.factor).value_or(result);
  return result;
}

Coordinates unflatten(const Index& position, const Shape& shape) {
  Coordinates coordinates(shape.size());
  const int64_t size = element_count(shape);
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    const Index turns = div(position, stride);
    stride *= shape[axis];
    coordinates[axis] = stride == size ? turns : mod(turns, shape[axis]);
  }
  return coordinates;
}

Index apply_border(const Index& coordinate, int64_t extent, Border border) {
  if (extent == 1) return 0;
  const int64_t last = extent - 1;
  // A mirror is a sum of clamps, so that whatever understands clamps understands mirrors.
  switch (border) {
    case Border::constant: return coordinate;
    case Border::edge: return clamp(coordinate, 0, last);
    case Border::wrap: return mod(coordinate, extent);
    case Border::reflect: {
      const Index near = coordinate.range().within(-last, 2 * last) ? coordinate : mod(coordinate, 2 * last);
      return clamp(near, 0, last) * 2 - near;
    }
    default: {
      const Index near = coordinate.range().within(-extent, extent + last) ? coordinate : mod(coordinate, 2 * extent);
      return clamp(near, -1, last) + clamp(near, 0, extent) - near;
    }
  }
}

Straightened straighten(const Index& index) {
  Straightened result{index.constant(), {}};
  for (const Index::Summand& term : index.terms()) {
    const Atom& atom = *term.atom;
    if ((atom.kind != AtomKind::min && atom.kind != AtomKind::max) || !atom.right.is_constant()) {
      result.line = result.line + Index(term);
      continue;
    }
    Straightened inner = straighten(atom.left);
    const Range overshoot = (atom.right - atom.left).range();
    if (atom.kind == AtomKind::min) {
      inner.excess.low += overshoot.low;
    } else {
      inner.excess.high += overshoot.high;
    }
    result.line = result.line + inner.line * term.factor;
    result.excess.low += term.factor * (term.factor > 0 ? inner.excess.low : inner.excess.high);
    result.excess.high += term.factor * (term.factor > 0 ? inner.excess.high : inner.excess.low);
  }
  return result;
}

std::string to_string(const Index& index) {
  static constexpr std::array<const char*, 5> names = {"", "div", "mod", "min", "max"};
  std::string text;
  for (const auto& [factor, atom] : index.terms()) {
    text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
    if (std::abs(factor) != 1) text += fmt::format("{}*", std::abs(factor));
    if (atom->kind == AtomKind::var) {
      text += fmt::format("i{}", atom->var.id);
    } else if (atom->kind == AtomKind::parameter) {
      text += fmt::format("p{}", atom->parameter.number);
    } else {
      text += fmt::format("{}({}, {})", names[static_cast<size_t>(atom->kind)], to_string(atom->left),
                          to_string(atom->right));
    }
  }
  const int64_t constant = index.constant();
  if (text.empty()) return std::to_string(constant);
  return constant == 0 ? text : fmt::format("{} {} {}", text, constant < 0 ? '-' : '+', std::abs(constant));
}

}  // namespace sinter::jit
