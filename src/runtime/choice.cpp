// Chooses the device on which new arrays live.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/driver.hpp"
#include "runtime/dry_run.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

thread_local Context* scoped_context = nullptr;

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool matches(const std::string& wish, size_t position, const DeviceInfo& device) {
  if (wish == "gpu") return device.is_gpu;
  if (wish == "cpu") return device.is_cpu;
  size_t index = 0;
  const char* end = wish.data() + wish.size();
  // A larger number is part of a name, as in 4090.
  if (const auto parsed = std::from_chars(wish.data(), end, index);
      parsed.ptr == end && !wish.empty() && wish.size() <= 2) {
    return index == position;
  }
  return lower_case(device.name).find(wish) != std::string::npos;
}

std::string wished_device() {
  const char* variable = std::getenv("SINTER_DEVICE");
  return variable != nullptr ? variable : "";
}

/// The devices that `SINTER_DEVICE` allows, the best first.
std::vector<Context*> candidates() {
  const std::vector<Context*>& contexts = all_contexts();
  std::string passed_over;
  for (const UnusableDevice& device : unusable_devices())
    passed_over += fmt::format("\n  {} is passed over: {}", device.name, device.reason);
  if (contexts.empty()) {
    throw DeviceError(
        "there is no OpenCL device: install your GPU's OpenCL driver, or PoCL for the CPU (pocl-opencl-icd)" +
        passed_over);
  }
  std::vector<Context*> allowed;
  std::string list;
  for (size_t position = 0; position < contexts.size(); ++position) {
    const DeviceInfo& device = contexts[position]->device();
    const char* kind = device.is_gpu ? "gpu" : device.is_cpu ? "cpu" : "accelerator";
    list += fmt::format("\n  {}: {} ({})", position, device.name, kind);
    if (matches(lower_case(wished_device()), position, device)) allowed.push_back(contexts[position]);
  }
  if (allowed.empty())
    throw DeviceError(
        fmt::format("SINTER_DEVICE={} matches none of the devices:{}{}", wished_device(), list, passed_over));
  const auto merit = [](const Context* context) {
    const DeviceInfo& device = context->device();
    return std::tuple(device.is_gpu, !device.shares_host_memory, context->target().compute_units);
  };
  std::stable_sort(allowed.begin(), allowed.end(),
                   [&](const Context* a, const Context* b) { return merit(a) > merit(b); });
  return allowed;
}

std::atomic<Context*> taken_in_turn = nullptr;

Context& chosen_context() {
  if (Context* taken = taken_in_turn.load(std::memory_order_acquire)) return *taken;
  static const char* const dry_run = std::getenv("SINTER_DRY_RUN");
  static Context& best = dry_run != nullptr && *dry_run != '\0' ? dry_context(dry_run) : *candidates()[0];
  return best;
}

}  // namespace

Context& current_context() { return scoped_context != nullptr ? *scoped_context : chosen_context(); }

void choose_in_turn(size_t turn) {
  std::vector<Context*> peers = candidates();
  // Another platform may offer the same hardware again.
  const DeviceInfo& best = peers[0]->device();
  std::erase_if(peers, [&](const Context* context) {
    const DeviceInfo& device = context->device();
    return device.platform != best.platform || device.is_gpu != best.is_gpu ||
           device.shares_host_memory != best.shares_host_memory;
  });
  Context* none = nullptr;
  taken_in_turn.compare_exchange_strong(none, peers[turn % peers.size()]);
}

std::string reason_for_choice() {
  const Context& chosen = chosen_context();
  if (all_contexts().size() == 1) return "it is the only device";
  if (taken_in_turn != nullptr) return "the ranks on a machine take its best devices in turn";
  const std::string order =
      "GPUs come first, then those with memory of their own, then those with the most compute units";
  if (!wished_device().empty())
    return fmt::format("it matches SINTER_DEVICE={}; among several matches, {}", wished_device(), order);
  return (chosen.is_gpu() ? "" : "there is no GPU; ") + order;
}

Context* exchange_scoped_context(Context* context) { return std::exchange(scoped_context, context); }

}  // namespace sinter::detail::runtime
