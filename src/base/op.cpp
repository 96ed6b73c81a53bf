#include "base/op.hpp"

namespace sinter {

using std::uint64_t;

void write_attributes(const Op& op, std::vector<uint64_t>& key) {
  const auto add = [&](auto... words) { (key.push_back(static_cast<uint64_t>(words)), ...); };
  const auto add_rules = [&](const std::vector<AxisRule>& rules) {
    for (const AxisRule& rule : rules)
      add(rule.start, rule.step, rule.count, packed(rule.axis, rule.window_axis, rule.border));
  };
  op.match(
      [&](const ops::Constant& constant) { add(constant.value); },
      [&](const ops::Iota& iota) {
        add(iota.first);
        key.insert(key.end(), iota.strides.begin(), iota.strides.end());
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
      [&](const ops::Sort& sort) { add(sort.gives_positions); }, [](const ops::Scalar&) {},  // its value is an argument
      [&](const ops::Loop& loop) { add(loop.number); }, [](const ops::Argument&) {}, [](const ops::InnerLoop&) {},
      [](const ops::Masked&) {}, [&](const ops::Result& result) { add(result.state); },
      []<class Kind>(const Kind&) { static_assert(std::is_empty_v<Kind>); });
}

}  // namespace sinter
