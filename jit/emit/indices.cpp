#include "emit/indices.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdlib>

#include "emit/arithmetic.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using Role = Writer::Role;

/// The neighbours of a stencil and the copies of an unrolled vector.
bool is_structural(const Index& distance) {
  const int64_t size = std::abs(distance.constant());
  return distance.is_constant() &&
         (size <= tuning::near_distance || (size % 8 == 0 && size <= tuning::max_literal_size));
}

}  // namespace

void IndexWriter::bind(const Var& var, const Value& value) {
  check_fits(var);
  bound_.add(var);
  nesting_.push_back(var);
  values_.insert_or_assign(var.id, value);
}

void IndexWriter::unbind(const Var& var) {
  bound_.remove(var);
  std::erase(nesting_, var);
  values_.erase(var.id);
}

void IndexWriter::add_lanes(const Var& var) {
  std::string list = "0";
  for (int64_t lane = 1; lane < var.extent(); ++lane) list += fmt::format(", {}", lane);
  const Type type{writer_.index_type(), static_cast<int>(var.extent())};
  lanes_.push_back(var);
  bind(var, {fmt::format("(({})({}))", type_name(type), list), type});
}

std::optional<Var> IndexWriter::lanes_in(const VarSet& vars) const {
  for (const Var& var : lanes_) {
    if (vars.has(var)) return var;
  }
  return std::nullopt;
}

Index IndexWriter::innermost_part(const Index& index) const {
  const auto var = std::find_if(nesting_.rbegin(), nesting_.rend(), [&](const Var& each) { return index.uses(each); });
  return var == nesting_.rend() ? Index() : Index(*var) * index.stride(*var);
}

void IndexWriter::check_fits(const Index& index) const {
  int64_t reach = std::abs(index.constant());
  for (const auto& [factor, atom] : index.terms()) {
    reach += std::abs(factor) * std::max(std::abs(atom->range.low), std::abs(atom->range.high));
  }
  if (writer_.index_type() == DType::i32 && reach > writer_.target().max_narrow_index) throw IndexOverflow();
}

Value IndexWriter::factor(int64_t value, bool fixed) {
  check_fits(value);
  if (std::abs(value) <= (specialise_ ? tuning::max_literal_size : 1) || fixed) {
    return {fmt::format(fmt::runtime(writer_.index_type() == DType::i32 ? "{}" : "{}L"), value),
            {writer_.index_type()}};
  }
  return writer_.size(value, Role::factor);
}

Value IndexWriter::variable_part(const Index& index, bool fixed) {
  std::optional<Value> total;
  for (const Index::Summand& term : index.terms()) {
    Value value = atom(*term.atom, fixed);
    if (term.factor != 1)
      value = writer_.define(value.type, fmt::format("{} * {}", value.text, factor(term.factor, fixed).text));
    total = !total ? value
                   : writer_.define(value.type.lanes > 1 ? value.type : total->type,
                                    fmt::format("{} + {}", total->text, value.text));
  }
  return total.value_or(Value{"0", {writer_.index_type()}});
}

Value IndexWriter::sum(const Index& wanted, Role role, bool fixed) {
  // For a product p, the assembler of CUDA 13.0 may turn p - (x - p) into -x.
  const Index index = without_opposed_quotients(wanted);
  check_fits(index);
  const Index start = index.invariant_part();
  const Index moving = index - start;
  const bool is_written = start.is_constant() && (fixed || start == 0);
  if (moving == 0 && is_written) return factor(start.constant(), true);
  if (moving == 0 && (role != Role::offset || !specialise_)) return writer_.size(start, role);

  // A start near one that is an argument already is written as a distance from it, which costs no register.
  Value value = variable_part(moving, fixed);
  Index anchor;
  if (!is_written) {
    std::vector<Index>& anchors = anchors_[{moving, role}];
    const auto near = std::find_if(anchors.begin(), anchors.end(), [&](const Index& known) {
      return known == start || (specialise_ && is_structural(start - known));
    });
    anchor = near != anchors.end() ? *near : anchors.emplace_back(start);
  } else if (!fixed) {
    anchors_[{index, role}].emplace_back(0);
  }
  if (anchor != 0)
    value = writer_.define(value.type, fmt::format("{} + {}", value.text, writer_.size(anchor, role).text));
  if (anchor == start) return value;
  return writer_.define(value.type, fmt::format("{} + {}", value.text, (start - anchor).constant()));
}

Value IndexWriter::place(const Memory* memory, const Index& index) {
  if (specialise_ || !has_slices_) return offset(index);
  check_fits(index);
  const Index start = index.invariant_part();
  const auto [known, is_new] = starts_.try_emplace({memory->buffer, start});
  if (is_new) known->second = writer_.unshared_size(start);
  if (index == start) return known->second;
  const Value moving = offset(index - start);
  return writer_.define(moving.type, fmt::format("{} + {}", moving.text, known->second.text));
}

Value IndexWriter::atom(const Atom& atom, bool fixed) {
  if (atom.kind == Atom::Kind::var) return values_.at(atom.var.id);
  if (atom.kind == Atom::Kind::mod) return remainder(atom, fixed);
  if (atom.kind == Atom::Kind::div) {
    // Dividing rounds down only from zero up.
    const int64_t divisor = atom.right.constant();
    const int64_t turns = std::min<int64_t>(floor_div(atom.left.range().low, divisor), 0);
    const Value value = quotient(offset(atom.left - turns * divisor), divisor, fixed && divisor <= 1024);
    return turns == 0 ? value : writer_.define(value.type, fmt::format("{} + {}", value.text, bound(turns).text));
  }
  Value left = offset(atom.left);
  Value right = bound(atom.right);
  const int lanes = std::max(left.type.lanes, right.type.lanes);
  left = splat(writer_, left, lanes);
  right = splat(writer_, right, lanes);
  return writer_.define(left.type,
                        fmt::format("{}({}, {})", atom.kind == Atom::Kind::min ? "min" : "max", left.text, right.text));
}

Value IndexWriter::quotient(const Value& dividend, int64_t divisor, bool fixed) {
  const Type type = dividend.type;
  const std::string bits = type_name(type.with(detail::unsigned_of_size(size_of(type.element))));
  if (fixed || (specialise_ && divisor <= tuning::max_literal_size) || type.element == DType::i64) {
    return writer_.define(type, fmt::format("as_{}(as_{}({}) / ({}){})", type_name(type), bits, dividend.text, bits,
                                            factor(divisor, fixed).text));
  }
  // Granlund and Montgomery's multiplication, exact below 2^31. A division by an argument costs ten times as much.
  const int shift = 31 + static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
  const int64_t multiplier = ceil_div(int64_t{1} << shift, divisor);
  return writer_.define(
      type, fmt::format("convert_{}(convert_{}(as_{}({})) * (uint){} >> {})", type_name(type),
                        type_name(type.with(DType::u64)), bits, dividend.text,
                        writer_.size(multiplier, Role::divisor).text, writer_.size(shift, Role::shift).text));
}

Value IndexWriter::remainder(const Atom& atom, bool fixed) {
  const int64_t divisor = atom.right.constant();
  const Range range = atom.left.range();
  fixed = fixed && divisor <= 1024;
  const std::string period = factor(divisor, fixed).text;
  const bool is_roll = atom.left.constant() != 0 && range.within(-divisor, 2 * divisor - 1);
  if (is_roll && !fixed) {
    const Value value = offset(atom.left);
    return writer_.define(value.type,
                          fmt::format("{0} < 0 ? {0} + {1} : {0} >= {1} ? {0} - {1} : {0}", value.text, period));
  }
  const Value value = offset(atom.left - std::min<int64_t>(floor_div(range.low, divisor), 0) * divisor);
  return writer_.define(value.type,
                        fmt::format("{} - {} * {}", value.text, quotient(value, divisor, fixed).text, period));
}

}  // namespace sinter::jit
