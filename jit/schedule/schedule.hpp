#pragma once

// Lays a kernel IR onto a device. Each schedule writes a kernel's body and says how to launch it.

#include <optional>
#include <string>

#include "ir/kernel_ir.hpp"
#include "ir/plan.hpp"
#include "schedule/evaluator.hpp"

namespace sinter::jit {

struct Launch {
  std::string name;
  int64_t groups;
  int64_t group_size;
};

/// The kernel that `body` writes, with 32-bit indices if they are enough. If not, `body` runs again.
Kernel write_kernel(Builder& builder, const Target& target, bool large, const std::function<Launch(Evaluator&)>& body);

/// Chooses a schedule and writes the kernel.
Kernel schedule(const KernelIR& ir, const Target& target);

/// Whether a pipeline IR's stages fit a device's registers and local memory, at a modest cost in halo.
bool window_fits(const KernelIR& ir, const Target& target);

/// Whether each item reads only elements of an input that it also writes, given that they have the same index.
bool may_work_in_place(const KernelIR& ir);

/// Loads that run along another axis of the domain than the innermost, which the stores follow.
struct Transposition {
  Var along;
  Exprs loads;
};
std::optional<Transposition> find_transposition(const Stage& stage);

Launch gpu_map(Evaluator& evaluator, Stage stage, bool large);
Launch gpu_rows(Evaluator& evaluator, Stage stage, bool large);
Launch gpu_tiles(Evaluator& evaluator, Stage stage, const Transposition& transposition);
Launch gpu_window(Evaluator& evaluator, const KernelIR& ir);
bool gpu_window_fits(const KernelIR& ir, const Target& target);

Launch cpu_map(Evaluator& evaluator, Stage stage);
Launch cpu_rows(Evaluator& evaluator, Stage stage);
/// Nothing, unless the reductions walk down the columns of a large array.
std::optional<Launch> cpu_columns(Evaluator& evaluator, Stage stage);
Launch cpu_tiles(Evaluator& evaluator, Stage stage, const Transposition& transposition);
Launch cpu_window(Evaluator& evaluator, const KernelIR& ir);
bool cpu_window_fits(const KernelIR& ir);

}  // namespace sinter::jit
