#include "eval/stored_range.hpp"

namespace sinter::lazy {
namespace {

/// The position of a view's first element, if the rest follow it without gaps.
std::optional<int64_t> contiguous_start(const Op& view, const Shape& source) {
  std::array<int64_t, max_rank> strides{};
  int64_t start = 0;
  int64_t stride = 1;
  for (size_t axis = source.size(); axis-- > 0; stride *= source[axis]) {
    const AxisRule& rule = view.rules()[axis];
    const int64_t count = rule.axis < 0 ? 1 : view.shape[static_cast<size_t>(rule.axis)];
    if (rule.window_axis >= 0 || rule.start < 0 || rule.start + (count - 1) * rule.step >= source[axis])
      return std::nullopt;
    start += rule.start * stride;
    if (rule.axis >= 0) strides[static_cast<size_t>(rule.axis)] += rule.step * stride;
  }
  stride = 1;
  for (size_t axis = view.shape.size(); axis-- > 0; stride *= view.shape[axis]) {
    if (view.shape[axis] != 1 && strides[axis] != stride) return std::nullopt;
  }
  return start;
}

}  // namespace

std::optional<StoredRange> find_stored_range(const graph::Node& node) {
  if (node.symbol != 0) return std::nullopt;
  StoredRange range{&node, 0};
  while (!range.holder->is_stored()) {
    const Op& op = range.holder->op;
    if (!op.only_moves_indices()) return std::nullopt;
    const graph::Node& view = *std::exchange(range.holder, range.holder->inputs()[0].get());
    if (op.is<ops::Reshape>()) continue;
    const std::optional<int64_t> start = contiguous_start(view.own_op(), range.holder->op.shape);
    if (!start) return std::nullopt;
    range.first += *start;
  }
  return range;
}

}  // namespace sinter::lazy
