#pragma once

// Ops as words, for the keys of caches.

#include <cstdint>
#include <type_traits>
#include <vector>

#include "base/op.hpp"

namespace sinter {

/// A byte for each.
template <class... Fields>
std::uint64_t packed(Fields... fields) {
  std::uint64_t word = 0;
  ((word = word << 8 | static_cast<std::uint8_t>(fields)), ...);
  return word;
}

/// An op's rules come last, each as this many words, of which the first is its start.
inline constexpr std::size_t words_per_rule = 4;
inline constexpr std::size_t max_op_words = 1 + (1 + words_per_rule) * max_rank;

/// Calls `take` with the words that tell an op from all others that can be evaluated, but for a scalar's value.
template <class Take>
void for_each_word(const Op& op, Take take) {
  const auto add = [&](auto... words) { (take(static_cast<std::uint64_t>(words)), ...); };
  const auto add_rules = [&](const std::vector<AxisRule>& rules) {
    for (const AxisRule& rule : rules)
      add(rule.start, rule.step, rule.count, packed(rule.axis, rule.window_axis, rule.border));
  };
  add(packed(op.index(), op.type, op.shape.size(), op.has_rules() ? op.rules().size() : 0));
  for (const int64_t extent : op.shape) add(extent);
  op.match(
      [&](const ops::Constant& constant) { add(constant.value); },
      [&](const ops::Iota& iota) {
        add(iota.first);
        for (const int64_t stride : iota.strides) add(stride);
      },
      [&](const ops::Draw& draw) { add(draw.first); },
      [&](const ops::Map& map) {
        add(packed(map.opcode, map.fast_math));
        if (map.opcode == Opcode::user) add(reinterpret_cast<std::uintptr_t>(map.function));
      },
      [&](const ops::View& view) { add_rules(view.rules); },
      [&](const ops::Reduce& reduce) { add(reduce.combiner, reduce.axes); },
      [&](const ops::Update& update) { add_rules(update.box); },
      [&](const ops::Gather& gather) { add_rules(gather.rules); }, [&](const ops::Scan& scan) { add(scan.combiner); },
      [&](const ops::Scatter& scatter) { add(scatter.combiner); },
      [&](const ops::Sort& sort) { add(sort.gives_positions); },
      [&](const ops::Fourier& fourier) { add(fourier.is_inverse); }, [&](const ops::Panel& panel) { add(panel.work); },
      [&](const ops::Routine& routine) {
        add(reinterpret_cast<std::uintptr_t>(routine.function),
            packed(routine.element, routine.lanes, routine.is_in_place), routine.pieces,
            routine.instructions_per_piece);
        for (const int64_t size : routine.sizes) add(size);
        for (const int64_t literal : routine.literals) add(literal);
      },
      [](const ops::Scalar&) {}, [&](const ops::Loop& loop) { add(loop.number); }, [](const ops::Argument&) {},
      [](const ops::InnerLoop&) {}, [](const ops::Derived&) {}, [](const ops::Masked&) {},
      [&](const ops::Result& result) { add(result.state); },
      []<class Kind>(const Kind&) { static_assert(std::is_empty_v<Kind>); });
}

inline void write_key(const Op& op, std::vector<std::uint64_t>& key) {
  for_each_word(op, [&](std::uint64_t word) { key.push_back(word); });
}

}  // namespace sinter
