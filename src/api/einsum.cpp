// Operands are multiplied two at a time, each pair as a batch of matrices.

#include <fmt/core.h>

#include <bit>
#include <bitset>

#include "api/einsum_subscripts.hpp"
#include "api/linear_algebra.hpp"
#include "base/containers.hpp"
#include "sinter/error.hpp"
#include "sinter/linear_algebra.hpp"

namespace sinter::detail {
namespace {

using LabelSet = std::bitset<label_count>;

/// The search for the best order takes 3^n steps.
constexpr size_t max_searched_operands = 10;

LabelSet set_of(const Labels& labels) {
  LabelSet set;
  for (const int label : labels) set.set(static_cast<size_t>(label));
  return set;
}

struct Labelled {
  Term term;
  Labels labels;
};

class Einsum {
 public:
  Einsum(const EinsumSubscripts& subscripts, std::span<const Handle> operands, DType type)
      : result_(subscripts.result) {
    extents_.fill(1);
    for (size_t i = 0; i < operands.size(); ++i)
      operands_.push_back(without_repeats(cast(operands[i], type), subscripts.operands[i]));
  }

  Term run() {
    while (operands_.size() > max_searched_operands) join_cheapest_pair();
    find_best_splits();
    const Labelled all = product_of(all_operands());
    return arranged(all, result_).reshaped(shape_of(result_));
  }

 private:
  /// A repeated label takes a diagonal. An axis of extent 1 only broadcasts, and so is dropped.
  Labelled without_repeats(const Term& operand, const Labels& given) {
    Labels labels;
    std::vector<AxisRule> rules(given.size());
    for (size_t axis = 0; axis < given.size(); ++axis) {
      const int64_t own = operand.shape()[axis];
      int64_t& extent = extents_[static_cast<size_t>(given[axis])];
      const int64_t earlier =
          operand.shape()[static_cast<size_t>(std::find(given.begin(), given.end(), given[axis]) - given.begin())];
      if (own != earlier || (own != 1 && extent != 1 && own != extent)) {
        throw ShapeError(
            fmt::format("einsum: axis {} of operand {} has {} elements, but another with its subscript has {}", axis,
                        operands_.size(), own, own != earlier ? earlier : extent));
      }
      if (own == 1) continue;
      extent = own;
      rules[axis].axis = static_cast<int>(add_once(labels, given[axis]));
    }
    return {view(operand, shape_of(labels), std::move(rules)), labels};
  }

  Shape shape_of(const Labels& labels) const {
    Shape shape;
    for (const int label : labels) shape.push_back(extents_[static_cast<size_t>(label)]);
    return shape;
  }

  double size_of(const LabelSet& labels) const {
    double size = 1;
    for (size_t label = 0; label < labels.size(); ++label)
      size *= labels[label] ? static_cast<double>(extents_[label]) : 1;
    return size;
  }

  /// With those of its axes that are among `order`, in that order. It must have no others.
  static Term arranged(const Labelled& operand, const Labels& order) {
    Shape axes;
    for (const int label : order) {
      const auto own = std::find(operand.labels.begin(), operand.labels.end(), label);
      if (own != operand.labels.end()) axes.push_back(own - operand.labels.begin());
    }
    return permute_dims(operand.term, axes);
  }

  static Labels among(Labels labels, const LabelSet& set) {
    std::erase_if(labels, [&](int label) { return !set[static_cast<size_t>(label)]; });
    return labels;
  }

  Labelled summed(const Labelled& operand, const LabelSet& kept) const {
    const Labels rest = among(operand.labels, ~kept);
    if (rest.empty()) return operand;
    const Labels labels = among(operand.labels, kept);
    Labels order = labels;
    append(order, rest);
    return {
        sum_of_products(arranged(operand, order).reshaped(shape_of(labels) + Shape{element_count(shape_of(rest))}), -1),
        labels};
  }

  Labelled product(const Labelled& first, const Labelled& second, const LabelSet& kept) const {
    const Labelled a = summed(first, kept | set_of(second.labels)), b = summed(second, kept | set_of(first.labels));
    const LabelSet shared = set_of(a.labels) & set_of(b.labels);
    const Labels batch = among(a.labels, shared & kept), depth = among(a.labels, shared & ~kept);
    const auto as_matrices = [&](const Labelled& operand, const Labels& rows, const Labels& columns) {
      Labels order = batch;
      append(order, rows);
      append(order, columns);
      return arranged(operand, order)
          .reshaped({element_count(shape_of(batch)), element_count(shape_of(rows)), element_count(shape_of(columns))});
    };
    const Labels rows = among(a.labels, ~shared), columns = among(b.labels, ~shared);
    Labels labels = batch;
    append(labels, rows);
    append(labels, columns);
    return {reshape(matmul(as_matrices(a, rows, depth), as_matrices(b, depth, columns)), shape_of(labels)), labels};
  }

  /// The labels that the result needs, or an operand that is not among these.
  template <class IsAmong>
  LabelSet needed_after(IsAmong is_among) const {
    LabelSet needed = set_of(result_);
    for (size_t i = 0; i < operands_.size(); ++i) needed |= is_among(i) ? LabelSet() : set_of(operands_[i].labels);
    return needed;
  }

  void join_cheapest_pair() {
    std::tuple<double, size_t, size_t> best{infinity, 0, 1};
    for (size_t second = 1; second < operands_.size(); ++second) {
      for (size_t first = 0; first < second; ++first)
        best = std::min(best,
                        {size_of(set_of(operands_[first].labels) | set_of(operands_[second].labels)), first, second});
    }
    const size_t first = std::get<1>(best), second = std::get<2>(best);
    operands_[first] =
        product(operands_[first], operands_[second], needed_after([&](size_t i) { return i == first || i == second; }));
    operands_.erase(operands_.begin() + static_cast<std::ptrdiff_t>(second));
  }

  // From here on, a bit for each operand says whether it is in a group.
  size_t all_operands() const { return (size_t{1} << operands_.size()) - 1; }

  void find_best_splits() {
    groups_.resize(all_operands() + 1);
    for (size_t group = 1; group <= all_operands(); ++group) {
      const auto is_in = [&](size_t i) { return (group >> i & 1) != 0; };
      Group& own = groups_[group];
      for (size_t i = 0; i < operands_.size(); ++i) own.labels |= is_in(i) ? set_of(operands_[i].labels) : LabelSet();
      own.labels &= needed_after(is_in);
      for (size_t part = (group - 1) & group; part > (group ^ part); part = (part - 1) & group) {
        const Group &first = groups_[group ^ part], &second = groups_[part];
        const double cost = first.cost + second.cost + size_of(first.labels | second.labels);
        if (own.second_part == 0 || cost < own.cost) std::tie(own.cost, own.second_part) = std::pair(cost, part);
      }
    }
  }

  Labelled product_of(size_t group) const {
    const Group& own = groups_[group];
    if (own.second_part == 0) return summed(operands_[static_cast<size_t>(std::countr_zero(group))], own.labels);
    return product(product_of(group ^ own.second_part), product_of(own.second_part), own.labels);
  }

  struct Group {
    /// Of its product.
    LabelSet labels;
    double cost = 0;
    size_t second_part = 0;
  };

  Labels result_;
  std::array<int64_t, label_count> extents_{};
  std::vector<Labelled> operands_;
  std::vector<Group> groups_;
};

}  // namespace

Handle einsum(std::string_view subscripts, std::span<const Handle> operands) {
  std::vector<size_t> ranks;
  DType type = DType::boolean;
  for (const Handle& operand : operands) {
    ranks.push_back(shape_of(operand).size());
    type = promote(type, operand->op.type);
  }
  return Einsum(parse_subscripts(subscripts, ranks), operands, product_type(type)).run().as(type);
}

}  // namespace sinter::detail
