#include "ir/plan.hpp"

#include <fmt/core.h>

namespace sinter::jit {
namespace {

std::string in_words(int64_t bytes) {
  const auto amount = static_cast<double>(bytes);
  if (amount < 1e4) return fmt::format("{} bytes", bytes);
  return amount < 1e7 ? fmt::format("{:.1f} kB", amount / 1e3) : fmt::format("{:.1f} MB", amount / 1e6);
}

}  // namespace

Traffic traffic_of(const Kernel& kernel, const Plan& plan) {
  if (kernel.traffic) return *kernel.traffic;
  Traffic whole;
  for (const BufferId id : kernel.reads) whole.bytes_read += plan.buffers[id].bytes();
  for (const BufferId id : kernel.writes) whole.bytes_written += plan.buffers[id].bytes();
  return whole;
}

std::string to_string(const Plan& plan) {
  if (plan.kernels.empty()) return "0 kernels: there is nothing to compute\n";
  std::string text = fmt::format("{} kernel{}\n", plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s");
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    const Kernel& kernel = plan.kernels[i];
    const Traffic traffic = traffic_of(kernel, plan);
    text += fmt::format("kernel {}: {}; reads {}, writes {}\n{}", i + 1, kernel.schedule, in_words(traffic.bytes_read),
                        in_words(traffic.bytes_written), kernel.notes);
    if (const int64_t launches = ceil_div(kernel.groups, kernel.groups_per_launch); launches > 1)
      text += fmt::format("  runs as {} launches, so that none is long\n", launches);
  }
  return text;
}

void verify(const Plan& plan, const Tape& tape, const Target& target) {
  std::vector<bool> filled(plan.buffers.size());
  for (BufferId id = 0; id < filled.size(); ++id)
    filled[id] = id < tape.size() ? tape[id].is<ops::Input>() : !plan.buffers[id].table.empty();
  for (const Kernel& kernel : plan.kernels) {
    require(kernel.group_size <= target.max_group_size, "a group is larger than the device allows");
    require(kernel.local_bytes <= target.local_memory_bytes, "a kernel needs more local memory than the device has");
    for (const BufferId id : kernel.reads) require(filled[id], "a kernel reads a buffer that holds nothing");
    for (const auto& [receiver, donor] : kernel.donations) {
      require(filled[donor], "a kernel takes over a buffer that holds nothing");
      require(donor >= tape.size() || !tape[donor].survives, "a kernel overwrites a value that is still needed");
      filled[donor] = false;
    }
    for (const BufferId id : kernel.writes) filled[id] = true;
  }
  for (NodeId id = 0; id < tape.size(); ++id) require(!tape[id].output || filled[id], "an output is never written");
}

}  // namespace sinter::jit
