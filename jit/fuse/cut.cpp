#include "fuse/cut.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "base/containers.hpp"
#include "loops/repetition.hpp"

namespace sinter::jit {
namespace {

/// The operations between which a cut can lie, and how long each one's value lives.
struct Timeline {
  std::vector<NodeId> operations;
  std::vector<NodeId> last_reader;  // by node; past the end for a value that is wanted
  Repetition loop;
  /// The stored values that the operations read, with the first and the last that does.
  std::map<NodeId, std::pair<NodeId, NodeId>> stored{};

  bool is_mostly_loop() const { return 2 * loop.length() >= operations.size(); }
};

Timeline make_timeline(const Tape& tape, const std::vector<bool>& available, const std::vector<bool>& needed,
                       const std::vector<NodeId>& wanted) {
  Timeline timeline{{}, std::vector<NodeId>(tape.size()), {}};
  for (const NodeId id : wanted)
    timeline.last_reader[tape[id].is<ops::Result>() ? tape[id].inputs[0] : id] = tape.size();

  // Views and generated values are never worth storing: a view stands for its source. A loop stands for its results.
  constexpr NodeId no_operation = ~NodeId{0};
  std::vector<NodeId> source(tape.size(), no_operation);
  Trace trace(tape.size());
  for (NodeId id = 0; id < tape.size(); ++id) {
    const TapeNode& node = tape[id];
    if (needed[id] && available[id]) source[id] = id;
    if (!needed[id] || available[id]) continue;
    const bool is_wanted = timeline.last_reader[id] == tape.size();
    if (node.only_moves_indices() || node.is<ops::Result>()) source[id] = source[node.inputs[0]];
    if (node.is<ops::Result>()) continue;
    if (!is_wanted && (node.inputs.empty() || node.is<ops::Draw>() || node.only_moves_indices())) continue;
    source[id] = id;
    timeline.operations.push_back(id);
    const Opcode opcode = node.is<ops::Map>() ? node.as<ops::Map>().opcode : Opcode::cast;
    trace.begin_operation(node.index() << 16 | static_cast<uint64_t>(opcode) << 8 | node.shape.size(), id);
    for (const NodeId input : node.inputs) {
      if (source[input] == no_operation) continue;
      if (available[source[input]]) {
        timeline.stored.try_emplace(source[input], id, id).first->second.second = id;
        continue;
      }
      trace.add_operand(source[input]);
      timeline.last_reader[source[input]] = std::max(timeline.last_reader[source[input]], id);
    }
  }
  if (const std::vector<Repetition> runs = trace.repetitions(); !runs.empty()) timeline.loop = runs[0];
  return timeline;
}

/// For each operation, the bytes that are alive just after it. What both sides read from memory counts too, unless
/// every step of a loop reads it.
std::vector<double> live_bytes(const Tape& tape, const Timeline& timeline) {
  std::vector<double> freed(tape.size() + 1);
  if (!timeline.is_mostly_loop()) {
    for (const auto& [id, readers] : timeline.stored) {
      freed[readers.first] -= static_cast<double>(tape[id].bytes());
      freed[readers.second] += static_cast<double>(tape[id].bytes());
    }
  }
  std::vector<double> live;
  double bytes = 0;
  for (const NodeId id : timeline.operations) {
    const auto own = static_cast<double>(tape[id].bytes());
    freed[timeline.last_reader[id]] += own;
    bytes += own - freed[id];
    live.push_back(bytes);
  }
  return live;
}

/// The number of operations before the cut.
size_t cut_position(const Timeline& timeline, const std::vector<double>& live) {
  const size_t size = timeline.operations.size();
  const Repetition& loop = timeline.loop;
  size_t first = size / 4;
  size_t last = size - 1 - size / 4;
  if (timeline.is_mostly_loop()) {
    // The first step reads other operands than the rest do, so the run may start as much as a step late.
    const size_t origin = loop.start < 2 * loop.period ? 0 : loop.start - loop.period;
    const size_t steps = (size - origin + loop.period / 2) / loop.period;
    const size_t aim = origin + std::bit_floor(steps - 1) * loop.period;
    first = aim - (loop.period + 1) / 2;
    last = std::min(first + loop.period, size - 1);
  }
  size_t best = first;
  for (size_t position = first; position < last; ++position) {
    // Within a tenth, arrays that shrink from step to step count as equal.
    if (live[position] < 0.9 * live[best]) best = position;
  }
  return std::min(best + 1, size - 1);
}

}  // namespace

std::vector<bool> needed_for(const Tape& tape, const std::vector<bool>& available, const std::vector<NodeId>& wanted) {
  std::vector<bool> needed(tape.size());
  for (const NodeId id : wanted) needed[id] = true;
  for (NodeId id = tape.size(); id-- > 0;) {
    if (!needed[id] || available[id]) continue;
    for (const NodeId input : tape[id].inputs) needed[input] = true;
  }
  return needed;
}

std::vector<NodeId> independent_half(const Tape& tape, const std::vector<bool>& available,
                                     const std::vector<NodeId>& wanted) {
  const std::vector<bool> needed = needed_for(tape, available, wanted);
  std::vector<NodeId> leader(tape.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](NodeId id) {
    while (leader[id] != id) id = leader[id] = leader[leader[id]];
    return id;
  };
  std::vector<bool> has_work(tape.size());
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (!needed[id] || available[id]) continue;
    has_work[id] = !tape[id].inputs.empty() && (!tape[id].only_moves_indices() || has_work[tape[id].inputs[0]]);
    for (const NodeId input : tape[id].inputs) {
      if (has_work[input]) leader[find(input)] = find(id);
    }
  }
  std::vector<size_t> ranks(tape.size());
  size_t count = 0;
  for (const NodeId id : wanted) {
    if (size_t& rank = ranks[find(id)]; rank == 0) rank = ++count;
  }
  std::vector<NodeId> half = wanted;
  std::erase_if(half, [&](NodeId id) { return ranks[find(id)] > std::bit_floor(count - 1); });
  return half;
}

Cut choose_cut(const Tape& tape, const std::vector<bool>& available, const std::vector<NodeId>& wanted) {
  const std::vector<bool> needed = needed_for(tape, available, wanted);
  const Timeline timeline = make_timeline(tape, available, needed, wanted);
  if (timeline.operations.size() < 2) return {};
  const size_t position = cut_position(timeline, live_bytes(tape, timeline));
  Cut cut{{}, timeline.is_mostly_loop() ? timeline.loop.count : 0};
  for (size_t i = 0; i < position; ++i) {
    const NodeId id = timeline.operations[i];
    if (timeline.last_reader[id] < timeline.operations[position]) continue;
    if (!tape[id].is<ops::Loop>()) cut.nodes.push_back(id);
    for (NodeId next = id + 1; tape[id].is<ops::Loop>() && next < tape.size() && tape[next].is<ops::Result>(); ++next) {
      if (needed[next]) cut.nodes.push_back(next);
    }
  }
  return cut;
}

}  // namespace sinter::jit
