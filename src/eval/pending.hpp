#pragma once

// The part of the graph that an evaluation meets, mostly in the order of recording. The caller holds the graph mutex.
//
// A long graph does not fit the host's caches. So its nodes are visited once, and all later passes work on the entries.

#include <span>
#include <vector>

#include "eval/slice_starts.hpp"
#include "graph/arena.hpp"
#include "ir/tape.hpp"

namespace sinter::lazy {

using graph::Handle;
using graph::Node;

std::vector<const Handle*> addresses_of(const std::vector<Handle>& nodes);

class Pending {
 public:
  using Place = std::uint32_t;

  struct Entry {
    Node* node = nullptr;
    const graph::SharedOp* op = nullptr;
    uint64_t operand = 0;
    /// The most elements in any stored or generated array that it is made from.
    int64_t source_size = 0;
    /// The references to it from this graph's own nodes, and from elsewhere.
    std::int32_t internal_references = 0, other_references = 0;
    std::uint32_t depth = 0;
    /// Where its inputs are listed.
    std::uint32_t first_input = 0, input_count = 0;

    bool is_stored = false, is_number = false, was_computed = false, is_borrowed = false, reads_memory = false;
    bool output = false, survives = false;
    bool power_of_two : 1 = false, repeats_work : 1 = false, follows_state : 1 = false;
    /// A write that takes over a buffer which nothing else can see.
    bool is_in_place : 1 = false;

    /// By a variable, or by a pending node outside this graph.
    bool is_held() const { return other_references > 0; }
    /// Whether it is worth a buffer of its own only because it is held. A broadcast that is much larger than what
    /// it is made from is not, and nor is a short recipe for random numbers.
    bool is_worth_keeping() const;
  };

  /// Also brings the depths of the nodes up to date. With `since`, it does not, and takes the nodes of earlier
  /// sequences for stored.
  explicit Pending(std::span<const Handle* const> roots, uint64_t since = 0);

  std::span<const Entry> entries() const { return entries_; }
  std::span<const Place> inputs_of(const Entry& entry) const {
    return std::span(inputs_).subspan(entry.first_input, entry.input_count);
  }
  /// This holds, as the nodes' places do, until the graph is walked again.
  bool has(const Node& node) const { return node.place < entries_.size() && entries_[node.place].node == &node; }

  /// Chooses what else to store, and finds which values outlive the evaluation.
  void prepare();

  /// All that a plan depends on: structure and sizes, but not the values of scalars or parameters, or the contents of
  /// buffers.
  std::vector<uint64_t> key() const;
  jit::Tape tape() const;
  /// The value of a scalar, even if its node has died.
  Bits scalar(size_t place) const { return entries_[place].operand; }
  const std::vector<int64_t>& parameters() const { return starts_.values(); }

 private:
  void add(Node& node, uint64_t since);
  void reorder(const std::vector<Place>& order);
  void defer_far_operands();
  void find_moving_slices();

  std::vector<Entry> entries_;
  std::vector<Place> inputs_;
  SliceStarts starts_;
  size_t far_operands_ = 0;  // at most
};

}  // namespace sinter::lazy
