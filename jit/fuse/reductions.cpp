#include "fuse/reductions.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"
#include "fuse/costs.hpp"
#include "fuse/reads.hpp"
#include "ir/kernel_ir.hpp"
#include "transform/contraction.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Whether items can combine the terms of this reduction into totals of their own, in any order.
bool suits_totals(const Problem& problem, NodeId id) {
  const TapeNode& node = problem.tape[id];
  const Target& target = problem.target;
  const Combiner combiner = node.as<ops::Reduce>().combiner;
  if (combiner != Combiner::sum && combiner != Combiner::min && combiner != Combiner::max) return false;
  return problem.fuse && size_of(node.type) >= 4 &&
         problem.tape[node.inputs[0]].size() >= target.large_kernel_elements &&
         (!target.gpu_schedules || target.max_group_size >= tuning::gpu_group);
}

bool reduces_rows(const Tape& tape, NodeId id, const Shape& matrix) {
  return tape[id].is<ops::Reduce>() && squeezed(tape[tape[id].inputs[0]].shape) == matrix &&
         tape[id].size() == matrix[0] && reduces_innermost_axes(tape, id);
}

}  // namespace

bool is_contraction(const Tape& tape, NodeId id) {
  const auto* sum = tape[id].get_if<ops::Reduce>();
  if (sum == nullptr || sum->combiner != Combiner::sum) return false;
  const TapeNode& terms = tape[tape[id].inputs[0]];
  if (!terms.maps(Opcode::multiply)) return false;
  int64_t batches = 1, rows = 1, columns = 1, depth = 1;
  for (size_t axis = 0, rank = terms.shape.size(); axis < rank; ++axis) {
    const auto varies = [&](size_t side) {
      const Shape& shape = tape[terms.inputs[side]].shape;
      return axis + shape.size() >= rank && shape[axis + shape.size() - rank] > 1;
    };
    (sum->reduces(axis) ? depth : varies(0) == varies(1) ? batches : varies(0) ? rows : columns) *= terms.shape[axis];
  }
  return suits_tiles(terms.type, batches, rows, columns, depth);
}

bool is_long_reduction(const Tape& tape, NodeId id) {
  return tape[id].is<ops::Reduce>() &&
         (element_count(reduced_extents(tape, id)) > tuning::short_reduction || is_contraction(tape, id));
}

std::optional<std::string> fuse_long_reduction(const Problem& problem, Placement& placement, NodeId id,
                                               bool is_reduced) {
  const TapeNode& node = problem.tape[id];
  std::vector<Use>& uses = placement.uses[id];
  if (uses.size() > 1) return "it is a reduction that is read at several places";
  if (may_ride(problem, id) && problem.estimates[node.inputs[0]].follows_stencil) return "it is a stencil's reduction";
  if (may_ride_on_rows(problem, id)) return "it reduces the columns of rows that are reduced too";
  const Use& use = uses[0];
  const LoopNest& nest = placement.nests[use.nest];
  if (placement.is_pipeline(nest.fusion)) return "it is a reduction that a pipeline reads";
  if (placement.fusions[nest.fusion].primitive || use.gathers > 0)
    return "it is a reduction that a primitive or a gather reads";
  if (placement.fusions[nest.fusion].is_recurrence || use.stepped) return "it is a reduction that a loop's steps read";
  const Fusion& fusion = placement.fusions[nest.fusion];
  if (fusion.has_contraction) return "it is a reduction in a product's kernel";
  if (is_contraction(problem.tape, id)) {
    const bool is_read_whole = use.reductions.empty() && element_count(shape_of(nest.domain)) == node.size();
    if (fusion.has_inner_loop || fusion.is_closed() || !is_read_whole)
      return "it is a product, which needs tiles of its own";
  }

  const Shape extents = reduced_extents(problem.tape, id);
  const int64_t length = element_count(extents);
  const size_t invariant = invariant_inner_axes(use, nest);
  const auto row_start = nest.domain.end() - static_cast<std::ptrdiff_t>(invariant);
  int64_t evaluations = element_count(shape_of({nest.domain.begin(), row_start}));
  for (const std::vector<Var>& reduction : use.reductions) evaluations *= element_count(shape_of(reduction));
  if (evaluations > node.size() || !use.pins.empty()) return "it is a reduction that is broadcast across rows";

  const char* rule = "as it is read";
  if (!use.reductions.empty()) {
    if (element_count(shape_of({row_start, nest.domain.end()})) > tuning::gpu_lanes)
      return "it is broadcast within a reduction";
    rule = "within another reduction";
  } else if (invariant > 0 || (is_reduced && !is_contraction(problem.tape, id))) {
    const bool same_row = invariant == 0 || shape_of({row_start, nest.domain.end()}) == extents;
    if (!same_row || !reduces_innermost_axes(problem.tape, id))
      return "it is a reduction that is broadcast across rows";
    if (!rows_fill_device(evaluations, length, problem.target)) return "its rows are too few and too long to fuse";
    rule = "once a row";
  }
  if (!problem.fuse) return "fusion is off";
  placement.fusions[nest.fusion].notes.push_back(fmt::format("reduces {} {}", describe(problem.tape, id), rule));
  return std::nullopt;
}

bool may_ride(const Problem& problem, NodeId id) {
  const TapeNode& node = problem.tape[id];
  const Target& target = problem.target;
  if (node.size() != 1 || !suits_totals(problem, id)) return false;
  if (target.gpu_schedules) return true;
  // A CPU's item adds so many terms in turn that it needs a wider type.
  return node.as<ops::Reduce>().combiner != Combiner::sum || !is_float(node.type) ||
         (node.type == DType::f32 && target.has_fp64);
}

bool may_ride_on_rows(const Problem& problem, NodeId id) {
  const Tape& tape = problem.tape;
  const NodeId operand = tape[id].inputs[0];
  const Shape matrix = squeezed(tape[operand].shape);
  if (!problem.target.gpu_schedules || matrix.size() != 2 || reduces_innermost_axes(tape, id)) return false;
  if (matrix[1] <= tuning::longest_unrolled_row.gpu || matrix[1] > tuning::gpu_group * tuning::gpu_row_share)
    return false;
  // It adds two launches, and partial results of some rows' size.
  if (tape[operand].size() < 128 * problem.target.large_kernel_elements || !suits_totals(problem, id)) return false;
  if (matrix[0] < 4 * tuning::rows_to_fill_unit.gpu * problem.target.compute_units) return false;
  if (2 * problem.estimates[operand].instructions > static_cast<double>(tuning::max_repeated_text)) return false;

  std::vector<NodeId> near{operand};
  for (size_t next = 0; next < near.size() && std::ssize(near) < tuning::max_repeated_text; ++next) {
    const TapeNode& node = tape[near[next]];
    if (problem.available[near[next]]) continue;
    if (reduces_rows(tape, near[next], matrix)) return true;
    for (const NodeId input : node.inputs) {
      if (node.is<ops::Map, ops::View, ops::Reshape>() && tape[input].size() % matrix[0] == 0) add_once(near, input);
    }
  }
  return false;
}

bool reduces_rows_of(const Problem& problem, const LoopNest& nest, NodeId id, const Use& use) {
  const auto reduces_columns = [&](const LoopNest::Output& output) {
    return output.reduces && problem.tape[output.node].size() > 1;
  };
  return any_of(nest.outputs, reduces_columns) && reduces_rows(problem.tape, id, shape_of(nest.domain)) &&
         use.reductions.empty() && use.gathers == 0 && use.at == spread(nest.domain, problem.tape[id].shape);
}

std::vector<Var> reduction_vars(const Problem& problem, Placement& placement, NodeId id, const Use& use) {
  const Shape extents = reduced_extents(problem.tape, id);
  LoopNest& nest = placement.nests[use.nest];
  const auto is_unused = [&](const std::vector<Var>& vars) {
    return !contains(use.reductions, vars) && !any_of(vars, [&](const Var& var) {
      return any_of(use.at, [&](const Index& index) { return index.uses(var); });
    });
  };
  const size_t invariant = invariant_inner_axes(use, nest);
  const std::vector<Var> row(nest.domain.end() - static_cast<std::ptrdiff_t>(invariant), nest.domain.end());
  if (shape_of(row) == extents && use.reductions.empty() && !placement.is_pipeline(nest.fusion) &&
      !placement.fusions[nest.fusion].primitive && !placement.fusions[nest.fusion].is_recurrence &&
      (nest.row.empty() || nest.row == row)) {
    return nest.row = row;
  }
  for (const std::vector<Var>& vars : nest.reduction_vars) {
    if (shape_of(vars) == extents && is_unused(vars)) return vars;
  }
  return nest.reduction_vars.emplace_back(placement.new_vars(nest.fusion, extents));
}

}  // namespace sinter::jit
