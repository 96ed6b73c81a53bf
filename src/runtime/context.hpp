#pragma once

// A device with its one context and queue. This header hides OpenCL from the layers that record and evaluate.

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/op.hpp"
#include "base/source.hpp"
#include "base/target.hpp"
#include "runtime/waiter.hpp"

namespace sinter::detail::runtime {

struct DeviceInfo;
class Buffer;
class BuiltKernel;

/// Only arrays count towards `bytes_in_use`.
enum class Holds : std::uint8_t { array, arguments };

/// Of the buffers that are in use.
struct Usage {
  std::int64_t bytes = 0, buffers = 0;
};

/// A buffer, or else the low `bytes` of `bits`.
struct KernelArgument {
  const Buffer* buffer;
  std::uint64_t bits;
  int bytes;
  bool is_written = false;
};

struct Groups {
  std::int64_t groups, groups_per_launch;
  int group_size;
};

/// A kernel may allow smaller groups than its device does. Drivers' answers on that are unreliable, so a launch tells.
struct GroupRefused {
  std::string source;
};

/// Throws DeviceError in a child that `fork` has made of a process that had used a driver.
void check_not_forked();

/// Contexts are never destroyed, since OpenCL calls from global destructors may crash. All calls are thread-safe.
class Context {
 public:
  Context(const DeviceInfo& device, const Target& target);
  ~Context() = delete;

  const DeviceInfo& device() const { return device_; }
  const std::string& name() const;
  /// The name and the number, since a machine's devices are often alike.
  std::string label() const;
  /// Its place in `all_contexts`, or their count for one that is not among them.
  size_t number() const;
  bool is_gpu() const;
  /// See runtime/dry_run.hpp.
  bool is_dry() const;
  const Target& target() const { return target_; }

  /// The same device and OpenCL context under another description, with a queue, a pool and caches of its own.
  Context& described_as(const Target& target);

  /// Guards the pending graph on this device.
  std::mutex& graph_mutex() {
    check_not_forked();  // a thread that is gone may hold it
    prepare_to_wait();
    return graph_mutex_;
  }

  /// The buffer goes back to the pool when its last owner drops it. The queue runs in order, so that is safe at once.
  std::shared_ptr<Buffer> allocate(std::int64_t bytes, Holds holds = Holds::array);
  /// Throws the OutOfMemory that `allocate` would for an array that is larger than any buffer.
  void check_fits(std::int64_t bytes) const;
  Usage usage() const;
  /// The caller may reuse `data` as soon as this returns.
  void upload(Buffer& buffer, const void* data, std::int64_t bytes);
  void clear(Buffer& buffer, std::int64_t bytes);
  /// Whether a command that was to write it is known to have failed.
  bool is_lost(const Buffer& buffer);
  /// Waits for the data.
  void download(const Buffer& buffer, std::int64_t offset, void* data, std::int64_t bytes);

  /// From memory, from disk or from source.
  std::vector<std::shared_ptr<BuiltKernel>> kernels(std::span<const Source> sources);
  /// `label` names the launch in a trace. It may throw GroupRefused.
  void launch(BuiltKernel& built, std::span<const KernelArgument> arguments, const Groups& grid,
              const std::string& label);

  /// Plans and builds it, unless that has been done.
  void prepare(const Transform& transform);
  void run(const Transform& transform, const Buffer& input, Buffer& result);

  /// Starts queued work. A failure shows at the next wait.
  void flush();
  /// Waits for all its queues.
  void finish();
  /// Frees idle memory and built programs. The caller holds the graph mutex, and has dropped its plans.
  void release_caches();

  /// Makes the OpenCL objects on first use: see runtime/open.hpp.
  struct Open;
  Open& open();
  /// Instead, before any other use.
  void open_as(Open* state);

 private:
  const DeviceInfo& device_;
  Target target_;
  std::mutex graph_mutex_;
  std::atomic<Open*> open_ = nullptr;
};

/// Whether the library is built with VkFFT.
bool has_fft();

/// One for each device of each platform, but for those that cannot run our kernels.
const std::vector<Context*>& all_contexts();

struct UnusableDevice {
  const void* platform;
  std::string name, reason;
};
const std::vector<UnusableDevice>& unusable_devices();

/// Those that have been used.
std::vector<Context*> opened_contexts();

/// Whether the memory is a caller's, which must never be written to.
bool is_borrowed(const Buffer& buffer);

/// Chooses, once, the device of a process that shares its machine with others. Each gives a different number.
void choose_in_turn(size_t turn);
std::string reason_for_choice();
/// Makes a context this thread's current one, or with null the chosen one, and returns the one before.
Context* exchange_scoped_context(Context* context);

/// Where this thread's new arrays live.
Context& current_context();

/// Waits for every context that has been used.
void finish_all();

}  // namespace sinter::detail::runtime
