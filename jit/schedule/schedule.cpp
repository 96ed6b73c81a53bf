#include "schedule/schedule.hpp"

#include <cmath>
#include <cstdlib>

#include "base/containers.hpp"
#include "ir/traffic.hpp"
#include "transform/axes.hpp"

namespace sinter::jit {
namespace {

constexpr int64_t min_tile_extent = 16;
constexpr size_t max_tiles = 4;

/// Equal parts, each with enough groups to fill the device.
int64_t groups_per_launch(const Launch& launch, double work_per_item, const Target& target) {
  if (!target.gpu_schedules) return launch.groups;
  const double work = work_per_item * static_cast<double>(launch.groups * launch.group_size);
  const int64_t most = std::max<int64_t>(launch.groups / (Target::groups_per_unit * target.compute_units), 1);
  const double launches = std::clamp(std::ceil(work / target.max_launch_work()), 1.0, static_cast<double>(most));
  return ceil_div(launch.groups, static_cast<int64_t>(launches));
}

Launch choose_and_write(Evaluator& evaluator, const KernelIR& ir, bool large) {
  const Target& target = evaluator.target();
  const bool gpu = target.gpu_schedules;
  if (ir.is_pipeline()) return gpu ? gpu_window(evaluator, ir) : cpu_window(evaluator, ir);
  const Stage& stage = ir.stages[0];
  if (ir.along_reductions) return gpu ? gpu_rows(evaluator, stage, large) : cpu_rows(evaluator, stage);
  if (const auto transposition = find_transposition(stage); transposition && large && !works_in_place(stage.stores)) {
    if (!gpu) return cpu_tiles(evaluator, stage, *transposition);
    if (target.max_group_size >= 256) return gpu_tiles(evaluator, stage, *transposition);
  }
  if (gpu) return gpu_map(evaluator, stage, large);
  if (const std::optional<Launch> launch = large ? cpu_columns(evaluator, stage) : std::nullopt) return *launch;
  return cpu_map(evaluator, stage);
}

}  // namespace

Kernel write_kernel(Builder& builder, const Target& target, bool large, const std::function<Launch(Evaluator&)>& body) {
  const auto write = [&](DType index_type) {
    Writer writer(target, index_type);
    Evaluator evaluator(builder, writer, large);
    const Launch launch = body(evaluator);
    Kernel kernel = writer.finish(launch.name, launch.groups, static_cast<int>(launch.group_size));
    kernel.groups_per_launch = groups_per_launch(launch, evaluator.work(), target);
    return kernel;
  };
  try {
    return write(DType::i32);
  } catch (const IndexOverflow&) {
    return write(DType::i64);
  }
}

Kernel schedule(const KernelIR& ir, const Target& target) {
  const bool large = ir.is_pipeline() || is_large(ir.stages[0], target);
  Kernel kernel = write_kernel(*ir.builder, target, large,
                               [&](Evaluator& evaluator) { return choose_and_write(evaluator, ir, large); });
  kernel.traffic = traffic_of(ir);
  return kernel;
}

bool window_fits(const KernelIR& ir, const Target& target) {
  return target.gpu_schedules ? gpu_window_fits(ir, target) : cpu_window_fits(ir);
}

bool may_work_in_place(const KernelIR& ir) {
  return !ir.is_pipeline() && find_all<forms::Reduction>(ir.roots()).empty() && !find_transposition(ir.stages[0]);
}

std::optional<Transposition> find_transposition(const Stage& stage) {
  if (stage.domain.size() < 2 || stage.domain.back().extent() < min_tile_extent) return std::nullopt;
  if (!find_all<forms::Reduction>(stage.roots()).empty()) return std::nullopt;
  const Var& inner = stage.domain.back();
  VarSet domain;
  for (const Var& var : stage.domain) domain.add(var);
  const Exprs loads = find_all<forms::Load>(stage.roots());
  for (auto var = stage.domain.rbegin() + 1; var != stage.domain.rend(); ++var) {
    Transposition found{*var, loads};
    std::erase_if(found.loads, [&](Expr load) {
      const Index& index = load->indices[0];
      return !load->free.within(domain) || !index.linear_in(inner) || !index.linear_in(*var) ||
             index.stride(*var) != 1 || std::abs(index.stride(inner)) < min_tile_extent;
    });
    if (found.loads.size() > max_tiles) found.loads.resize(max_tiles);
    if (!found.loads.empty() && var->extent() >= min_tile_extent) return found;
  }
  return std::nullopt;
}

}  // namespace sinter::jit
