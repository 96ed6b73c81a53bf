#pragma once

// The part of the graph that an evaluation meets, in the order of recording. The caller holds the graph mutex.

#include <span>
#include <vector>

#include "eval/slice_starts.hpp"
#include "graph/node.hpp"
#include "ir/tape.hpp"

namespace sinter::lazy {

using graph::Handle;
using graph::Node;

std::vector<const Handle*> addresses_of(const std::vector<Handle>& nodes);

class Pending {
 public:
  struct Entry {
    Node* node = nullptr;
    /// One of its owners. It is valid until a node is stored.
    const Handle* handle = nullptr;
    uint64_t sequence = 0;
    /// The references to it from this graph's own nodes.
    long internal_references = 0;
    /// The most elements in any stored or generated array that it is made from.
    int64_t source_size = 0;
    bool reads_memory = false;
    bool output = false;
    bool survives = false;
    bool power_of_two = false;
    /// A write that takes over a buffer which nothing else can see.
    bool is_in_place = false;

    /// By a variable, or by a pending node outside this graph.
    bool is_held() const { return handle->use_count() > internal_references; }
    bool is_borrowed() const { return node->is_stored() && runtime::is_borrowed(*node->buffer()); }
    /// Whether it is worth a buffer of its own only because it is held. A broadcast that is much larger than what
    /// it is made from is not, and nor is a short recipe for random numbers.
    bool is_worth_keeping() const;
  };

  /// Also brings the depths of the nodes up to date.
  explicit Pending(std::span<const Handle* const> roots);

  std::span<const Entry> entries() const { return entries_; }

  /// Chooses what else to store, and finds which values outlive the evaluation.
  void prepare();

  /// All that a plan depends on: structure and sizes, but not the values of scalars or parameters, or the contents of
  /// buffers.
  void write_key(std::vector<uint64_t>& key) const;
  jit::Tape tape() const;
  const std::vector<int64_t>& parameters() const { return starts_.values(); }

 private:
  void find_moving_slices();

  std::vector<Entry> entries_;
  SliceStarts starts_;
};

}  // namespace sinter::lazy
