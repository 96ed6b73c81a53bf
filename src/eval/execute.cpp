#include "eval/execute.hpp"

#include <cstring>

#include "runtime/counters.hpp"

namespace sinter::lazy {
namespace {

using BufferHandle = std::shared_ptr<runtime::Buffer>;

/// What a run needs of a node. It is copied out first, since nodes die as their readers are stored.
struct Binding {
  BufferHandle buffer;
  Handle destination;
};

/// Of a scalar or a size.
Bits value_of(const jit::Argument& argument, const Pending& pending) {
  if (const auto* scalar = argument.value.get_if<jit::Argument::Scalar>()) return pending.scalar(scalar->node);
  return static_cast<Bits>(argument.value.as<jit::Argument::Size>().value.value_for(pending.parameters()));
}

BufferHandle upload_table(const jit::BufferPlan& table, BuiltPlan::Table& last, const Pending& pending,
                          runtime::Context& context) {
  const auto width = static_cast<size_t>(size_of(table.type));
  std::vector<char> bytes(static_cast<size_t>(table.bytes()));
  for (size_t i = 0; i < table.table.size(); ++i) {
    const Bits value = value_of(table.table[i], pending);
    std::memcpy(&bytes[i * width], &value, width);
  }
  const size_t end = table.table.size() * width;
  const size_t row = table.columns * width;
  // The last element says whether all rows are equal. These bytes make a plain number, not zero, in every type.
  if (row > 0 && std::memcmp(bytes.data(), &bytes[row], end - row) == 0) std::memset(&bytes[end], 0x3f, width);
  if (last.buffer && context.is_lost(*last.buffer)) last = {};
  if (bytes == last.bytes) return last.buffer;
  if (!last.buffer) last.buffer = context.allocate(table.bytes(), runtime::Holds::arguments);
  context.upload(*last.buffer, bytes.data(), table.bytes());
  last.bytes = std::move(bytes);
  return last.buffer;
}

void launch(const jit::Kernel& kernel, runtime::BuiltKernel& built, const Pending& pending,
            const std::vector<Binding>& bindings, runtime::Context& context) {
  std::vector<runtime::KernelArgument> arguments;
  arguments.reserve(kernel.arguments.size());
  for (const jit::Argument& argument : kernel.arguments) {
    const auto* buffer = argument.value.get_if<jit::Argument::Buffer>();
    arguments.push_back(buffer != nullptr
                            ? runtime::KernelArgument{bindings[buffer->id].buffer.get(), 0, 0, buffer->is_written}
                            : runtime::KernelArgument{nullptr, value_of(argument, pending), argument.bytes});
  }
  context.launch(built, arguments, {kernel.groups, kernel.groups_per_launch, kernel.group_size}, kernel.schedule);
}

}  // namespace

void execute(BuiltPlan& built, const Pending& pending, runtime::Context& context) {
  const jit::Plan& plan = built.plan;
  const std::span<const Pending::Entry> entries = pending.entries();
  std::vector<Binding> bindings(plan.buffers.size());
  for (const Pending::Entry& entry : entries) {
    if (entry.survives && !entry.was_computed) entry.node->was_computed = true;
  }
  for (jit::BufferId id = 0; id < plan.buffers.size(); ++id) {
    if (const std::optional<jit::NodeId> node = plan.buffers[id].node)
      bindings[id].buffer = entries[*node].node->buffer();
  }
  for (const jit::Kernel& kernel : plan.kernels) {
    for (const jit::BufferId id : kernel.writes) {
      if (const std::optional<jit::NodeId> node = plan.buffers[id].node)
        bindings[id].destination = Handle(*entries[*node].node);
    }
  }

  for (size_t index = 0; index < plan.kernels.size(); ++index) {
    const jit::Kernel& kernel = plan.kernels[index];
    for (const jit::BufferId id : kernel.reads) {
      if (!plan.buffers[id].table.empty() && !bindings[id].buffer)
        bindings[id].buffer = upload_table(plan.buffers[id], built.tables[id], pending, context);
    }
    for (const auto& [receiver, donor] : kernel.donations) bindings[receiver].buffer = bindings[donor].buffer;
    for (const jit::BufferId id : kernel.writes) {
      if (!bindings[id].buffer) bindings[id].buffer = context.allocate(plan.buffers[id].bytes());
      if (plan.buffers[id].cleared) context.clear(*bindings[id].buffer, plan.buffers[id].bytes());
    }
    if (context.is_dry()) {
      const jit::Traffic traffic = traffic_of(kernel, plan);
      runtime::counters.bytes_moved += traffic.bytes_read + traffic.bytes_written;
      ++runtime::counters.launches;
    } else if (kernel.transform) {
      context.run(*kernel.transform, *bindings[kernel.reads[0]].buffer, *bindings[kernel.writes[0]].buffer);
    } else {
      launch(kernel, *built.kernels[index], pending, bindings, context);
    }
    context.flush();  // so that the device does not wait while a long graph is freed
    for (const jit::BufferId id : kernel.writes) {
      if (const Handle node = std::move(bindings[id].destination)) node->store(bindings[id].buffer);
    }
    for (const jit::BufferId id : kernel.last_uses) bindings[id].buffer = nullptr;
  }
}

}  // namespace sinter::lazy
