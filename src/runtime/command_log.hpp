#pragma once

// A driver may end a command early, as a watchdog does, and OpenCL tells of that only through the command's event. What
// follows runs on whatever the memory holds. So each command is kept until it has ended, and what a failed one was to
// write is lost, with all that is made from that.

#include <atomic>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

/// How far the host may run ahead of a device, so that a long loop does not fill the driver's memory.
constexpr size_t max_launches_ahead = 512;

class CommandLog {
 public:
  explicit CommandLog(const DeviceInfo& device) : device_(device) {}

  struct Access {
    std::uint64_t buffer;
    bool writes;
  };
  /// After a failure, NVIDIA's driver fails every call. So a launch can do without its event, which takes 2 µs there.
  bool needs_events() const { return !device_.is_nvidia || has_losses_; }
  void add(cl::Event event, std::span<const Access> accesses);
  /// For a buffer that a command has left half written.
  void lose(std::uint64_t buffer, cl_int status);

  /// As far as is known already.
  bool is_lost(std::uint64_t buffer);
  /// Throws DeviceError if it is.
  void check_known(std::uint64_t buffer);

  /// These follow a wait. They throw DeviceError if the buffer is lost, or for any failure that has not been reported.
  void check(std::uint64_t buffer);
  void check_all();

 private:
  struct Command {
    cl::Event event;
    size_t accesses;
    cl_int status = CL_QUEUED;
  };

  /// Drops the commands that have ended, but for the `newest`. Returns the driver's error, if it could not say of one.
  cl_int review(size_t newest = 0);
  [[noreturn]] void report(cl_int status);

  const DeviceInfo& device_;
  std::mutex mutex_;
  std::vector<Command> commands_;
  std::vector<Access> accesses_;  // of each command in turn
  size_t next_review_ = 2 * max_launches_ahead;
  std::unordered_map<std::uint64_t, cl_int> lost_;
  std::atomic<bool> has_losses_ = false;
  cl_int unreported_ = CL_SUCCESS;
};

}  // namespace sinter::detail::runtime
