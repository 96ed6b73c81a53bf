#pragma once

// Where each value is computed: in which loop nest of which kernel, and at what coordinates. `place` fills this in.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/target.hpp"
#include "ir/expr.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// A use is named by its node and its place among that node's uses.
struct UseId {
  NodeId node;
  size_t index;
};

/// One way in which a node is read: by which loop nest, and at what coordinates.
struct Use {
  enum class Way : std::uint8_t { compute, load, read_stage };

  size_t nest;
  Coordinates at;
  /// The variables of the reductions that it lies within, outermost first.
  std::vector<std::vector<Var>> reductions{};
  /// It matters only where these variables have these values, as the right side of `u.at(0, slice()) = ...` does.
  std::vector<std::pair<Var, Index>> pins{};
  /// How many gathers it lies within. A coordinate then comes from an array, and may vary with every loop around it.
  int gathers = 0;
  /// A coordinate moves with the steps of a loop.
  bool stepped = false;

  Way way = Way::compute;
  size_t source_nest = 0;         // if it reads a stage
  std::vector<UseId> operands{};  // if it computes
  std::vector<Var> bound{};       // the axes of a reduction, the coordinate that a gather reads, or a loop's step
};

/// It becomes a stage of the kernel IR.
struct LoopNest {
  struct Output {
    UseId value;
    NodeId node;
    Coordinates at;
    std::string reason;
    /// The node is a reduction of all the values.
    bool reduces = false;
  };

  size_t fusion;
  std::vector<Var> domain;  // axes of extent 1 are left out
  std::vector<Output> outputs{};
  std::optional<UseId> staged{};  // what other loop nests read
  std::vector<UseId> operands{};  // what a primitive reads
  std::vector<std::vector<Var>> reduction_vars{};
  std::vector<Var> row{};  // the axes of the domain that reductions share
};

/// The loop nests of one kernel.
struct Fusion {
  /// Higher levels run first.
  int level;
  std::shared_ptr<Builder> builder;
  std::vector<size_t> nests{};  // readers first
  /// A long reduction, a loop, or planes that must be written out, none of which a window can hold.
  bool has_inner_loop = false;
  /// That is a contraction, whose tiles leave no room for another.
  bool has_contraction = false;
  /// A bit for each axis along which stages are read at offsets; and for each that wraps round, or is clamped.
  unsigned offset_axes = 0, periodic_axes = 0, clamped_axes = 0;
  size_t lane_axis = 0;
  /// The buffers that it takes over, and writes parts of.
  std::vector<Donation> updates{};
  /// The updates that it makes in place, the last first.
  std::vector<NodeId> writes{};
  bool is_recurrence = false;
  /// A node that has kernels of its own, and the nodes that these read whole from memory.
  std::optional<NodeId> primitive{};
  std::vector<NodeId> stored_operands{};
  /// How reductions were placed, for `explain`.
  std::vector<std::string> notes{};

  /// Whether it serves one node, and takes in no other result, no stage and no long reduction.
  bool is_closed() const { return !updates.empty() || primitive; }
  /// The node that takes over the buffer which ends as `receiver`.
  NodeId first_write(NodeId receiver) const { return writes.empty() ? receiver : writes.back(); }
  /// The buffer that it writes a node into.
  NodeId holder_of(NodeId id) const;
};

struct Placement {
  const Tape& tape;
  std::vector<Fusion> fusions{};
  std::vector<LoopNest> nests{};
  std::map<NodeId, std::vector<Use>> uses{};

  const Use& operator[](UseId id) const { return uses.at(id.node)[id.index]; }
  size_t fusion_of(const Use& use) const { return nests[use.nest].fusion; }
  bool is_pipeline(size_t fusion) const { return fusions[fusion].nests.size() > 1; }
  std::vector<Use*> uses_in(NodeId id, size_t fusion);
  /// The fusion that has all the node's uses, if one has.
  std::optional<size_t> sole_fusion(NodeId id);

  /// An equal use that is there already stands for it.
  UseId add_use(NodeId id, Use use);
  /// A use of each of the node's elements by a loop nest of its shape.
  UseId own_use(NodeId id, size_t nest);
  std::vector<Var> new_vars(size_t fusion, const Shape& shape);
  size_t new_nest(size_t fusion, const Shape& shape);

  /// The nodes that a fusion stores, with the reason for each.
  std::map<NodeId, std::string> outputs(size_t fusion) const;
  /// The latest node that it keeps as a stage.
  std::optional<NodeId> last_stage(size_t fusion) const;
  /// For each fusion, the nodes that it computes, in order.
  std::vector<std::vector<NodeId>> computed() const;
  /// The fusions in the order in which they must run.
  std::vector<size_t> order() const;
};

struct Estimate;

/// What `place` works from.
struct Problem {
  const Tape& tape;
  const std::vector<Estimate>& estimates;
  const Target& target;
  /// False gives each operation a kernel of its own.
  bool fuse;
  /// The nodes that are in memory already, and those that must be afterwards, with the reason for each.
  const std::vector<bool>& available;
  std::map<NodeId, std::string> wanted;
  /// The nodes that a later part of the plan may read, which must not be overwritten.
  std::vector<bool> needed_later;
};

}  // namespace sinter::jit
