#include "ir/plan.hpp"

#include <fmt/core.h>

namespace sinter::jit {
namespace {

std::string total_bytes(const Plan& plan, const std::vector<BufferId>& buffers) {
  int64_t bytes = 0;
  for (const BufferId buffer : buffers) bytes += plan.buffers[buffer].bytes();
  const auto amount = static_cast<double>(bytes);
  if (amount < 1e4) return fmt::format("{} bytes", bytes);
  return amount < 1e7 ? fmt::format("{:.1f} kB", amount / 1e3) : fmt::format("{:.1f} MB", amount / 1e6);
}

}  // namespace

std::string to_string(const Plan& plan) {
  if (plan.kernels.empty()) return "0 kernels: there is nothing to compute\n";
  std::string text = fmt::format("{} kernel{}\n", plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s");
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    const Kernel& kernel = plan.kernels[i];
    text += fmt::format("kernel {}: {}; reads {}, writes {}\n{}", i + 1, kernel.schedule,
                        total_bytes(plan, kernel.reads), total_bytes(plan, kernel.writes), kernel.notes);
  }
  return text;
}

void verify(const Plan& plan, const Tape& tape, const Target& target) {
  std::vector<bool> filled(plan.buffers.size());
  for (BufferId id = 0; id < filled.size(); ++id) {
    filled[id] = id < tape.size() ? tape[id].kind == Kind::input : !plan.buffers[id].table.empty();
  }
  for (const Kernel& kernel : plan.kernels) {
    require(kernel.group_size <= target.max_group_size, "a group is larger than the device allows");
    require(kernel.local_bytes <= target.local_memory_bytes, "a kernel needs more local memory than the device has");
    require(target.has_fp64 || kernel.source.find("cl_khr_fp64") == std::string::npos, "a kernel needs doubles");
    for (const BufferId id : kernel.reads) require(filled[id], "a kernel reads a buffer that holds nothing");
    for (const auto& [heir, donor] : kernel.takeovers) {
      require(filled[donor], "a kernel takes over a buffer that holds nothing");
      require(donor >= tape.size() || !tape[donor].survives, "a kernel overwrites a value that is still needed");
      filled[donor] = false;
    }
    for (const BufferId id : kernel.writes) filled[id] = true;
  }
  for (NodeId id = 0; id < tape.size(); ++id) require(!tape[id].output || filled[id], "an output is never written");
}

}  // namespace sinter::jit
