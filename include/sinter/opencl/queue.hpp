#pragma once

// Work that the host does not wait for.

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sinter/device.hpp"
#include "sinter/opencl/api.hpp"
#include "sinter/sinter.hpp"

namespace sinter {

namespace detail::opencl {
struct QueueState;
struct EventState;
struct Access;
}  // namespace detail::opencl

/// A copy or a launch that has been queued. That of a launch on the queue of lazy work may be made only when it is
/// first used, since most never are, and then also stands for what that queue has been given since.
class Event {
 public:
  /// Seconds on the device's clock.
  struct Times {
    double queued, start, end;
  };

  /// An event for no work, which is done.
  Event() = default;
  /// Shares one of your own.
  explicit Event(cl_event event);

  /// Throws DeviceError if the work has failed.
  void wait() const;
  bool is_done() const;
  /// Waits. Only work on a `Queue` that you have made is timed.
  Times times() const;

  /// Has the driver's thread call `callback`, with whether the work succeeded. It must not throw, wait or use sinter.
  void on_completion(std::function<void(bool succeeded)> callback) const;

  /// Valid while this event is; null if it is for no work.
  cl_event native() const;

 private:
  friend struct detail::opencl::Access;
  std::shared_ptr<detail::opencl::EventState> event_;
};

/// Events to wait for. Work on arrays needs none: sinter orders it across queues.
struct After {
  After(std::initializer_list<Event> list = {}) : events(list) {}
  explicit After(std::vector<Event> list) : events(std::move(list)) {}

  std::vector<Event> events;
};

enum class QueueOrder : std::uint8_t { in_order, out_of_order };

/// A queue beside the one that lazy work runs on. Its work starts after the lazy work that was started before it, and
/// whatever uses an array afterwards waits for it. The last copy of a queue waits for its work.
class Queue {
 public:
  /// On the current device. One that cannot run out of order runs in order.
  explicit Queue(QueueOrder order = QueueOrder::in_order);
  /// The queue of lazy work itself.
  static Queue of(const Device& device);

  /// Host memory must stay, untouched, until the event is done. `to` keeps its shape if it has as many elements, and
  /// otherwise becomes a vector.
  template <class T>
  Event upload(std::span<const std::type_identity_t<T>> from, Array<T>& to, const After& after = {}) const {
    return upload_bytes(detail::dtype_of<T>, from.data(), from.size(), detail::Access::slot(to), after);
  }

  template <class T>
  Event download(const Array<T>& from, std::span<std::type_identity_t<T>> to, const After& after = {}) const {
    return download_bytes(detail::Access::peek(from), to.data(), to.size(), after);
  }

  /// Gives `to` the values of `from`, in memory of its own.
  template <class T>
  Event copy(const Array<T>& from, Array<T>& to, const After& after = {}) const {
    return copy_bytes(detail::share(from), detail::Access::slot(to), after);
  }

  /// A temporary would be gone before the copy.
  template <class T>
  Event upload(std::vector<T>&& from, Array<T>& to, const After& after = {}) const = delete;

  void finish() const;
  cl_command_queue native() const;

 private:
  friend struct detail::opencl::Access;
  explicit Queue(std::shared_ptr<detail::opencl::QueueState> state) : state_(std::move(state)) {}

  Event upload_bytes(detail::DType type, const void* from, std::size_t count, detail::Handle& to,
                     const After& after) const;
  Event download_bytes(const detail::Handle& from, void* to, std::size_t count, const After& after) const;
  Event copy_bytes(const detail::Handle& from, detail::Handle& to, const After& after) const;

  std::shared_ptr<detail::opencl::QueueState> state_;
};

}  // namespace sinter
