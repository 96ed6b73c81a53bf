#include "graph/arena.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <new>

#include "base/containers.hpp"

namespace sinter::detail::graph {
namespace {

struct Slot {
  /// Between these two, at 0, a node is being freed.
  static constexpr std::int32_t vacant = -1, first_reference = 1;

  std::atomic<std::int32_t> references = vacant;
  std::atomic<std::uint8_t> marks = 0;
  alignas(Node) std::byte room[sizeof(Node)];
  Slot* next_dying = nullptr;

  Node& node() { return *std::launder(reinterpret_cast<Node*>(room)); }

  /// Null unless a node lives here.
  Handle try_retain() {
    for (std::int32_t count = references.load(std::memory_order_relaxed); count >= first_reference;) {
      if (references.compare_exchange_weak(count, count + 1, std::memory_order_acquire)) return Handle::adopt(node());
    }
    return nullptr;
  }
};

constexpr size_t slab_bytes = 64 << 10;

/// Slabs are never freed. One thread at a time fills each, and any may vacate its slots.
struct alignas(slab_bytes) Slab {
  std::array<Slot, slab_bytes / sizeof(Slot) - 1> slots;
  std::atomic<uint64_t> filled = 0, vacated = 0;
  bool is_being_filled = false;  // under the mutex of all slabs

  int64_t taken() const {
    return static_cast<int64_t>(filled.load(std::memory_order_relaxed) - vacated.load(std::memory_order_relaxed));
  }
};

Slot& slot_of(const Node& node) {
  return *reinterpret_cast<Slot*>(reinterpret_cast<std::byte*>(const_cast<Node*>(&node)) - offsetof(Slot, room));
}

Slab& slab_of(Slot& slot) {
  return *reinterpret_cast<Slab*>(reinterpret_cast<std::byte*>(&slot) -
                                  reinterpret_cast<std::uintptr_t>(&slot) % slab_bytes);
}

struct Slabs {
  std::mutex mutex;
  std::vector<Slab*> all;
};

Slabs& slabs() {
  static Slabs& only = *new Slabs;
  return only;
}

/// A thread takes so many sequences at once. An atomic operation costs a node as much as all its other work here.
constexpr uint64_t sequences_per_batch = 1024;

std::atomic<uint64_t> next_batch = 0;
/// Each thread adds its own when it leaves a slab.
std::atomic<int64_t> live_nodes = 0;

struct ThreadState {
  Slab* slab = nullptr;
  /// The slots that it has yet to try.
  Slot *next = nullptr, *end = nullptr;
  uint64_t next_sequence = 0;
  int64_t uncounted = 0;
  /// Nodes that die while others are being freed wait here, since a graph may be millions deep.
  Slot* dying = nullptr;
  bool is_freeing = false;
};
thread_local ThreadState this_thread;

void leave_slab(ThreadState& thread) {
  live_nodes += std::exchange(thread.uncounted, 0);
  const std::scoped_lock lock(slabs().mutex);
  if (thread.slab != nullptr) std::exchange(thread.slab, nullptr)->is_being_filled = false;
  thread.next = thread.end = nullptr;
}

/// To the first that is mostly vacant, so that a short graph stays in cache.
void move_to_next_slab(ThreadState& thread) {
  struct Guard {
    ~Guard() { leave_slab(this_thread); }
  };
  thread_local const Guard guard;
  leave_slab(thread);
  const std::scoped_lock lock(slabs().mutex);
  std::vector<Slab*>& all = slabs().all;
  const auto found = std::find_if(all.begin(), all.end(), [](const Slab* slab) {
    return !slab->is_being_filled && 2 * slab->taken() <= std::ssize(slab->slots);
  });
  thread.slab = found != all.end() ? *found : all.emplace_back(new Slab);
  thread.slab->is_being_filled = true;
  thread.next = thread.slab->slots.data();
  thread.end = thread.next + thread.slab->slots.size();
}

/// Later than those of the inputs, which other threads may have recorded.
uint64_t take_sequence(ThreadState& thread, const Inputs& inputs) {
  const auto is_later = [&](const Handle& input) { return input->sequence >= thread.next_sequence; };
  if (thread.next_sequence % sequences_per_batch == 0 ||
      (next_batch.load(std::memory_order_relaxed) - thread.next_sequence > sequences_per_batch &&
       any_of(inputs.all(), is_later))) {
    thread.next_sequence = next_batch.fetch_add(sequences_per_batch, std::memory_order_relaxed);
  }
  return thread.next_sequence++;
}

}  // namespace

Handle make_node(runtime::Context& context, const SharedOp& op, uint64_t operand, Inputs&& inputs) {
  ThreadState& thread = this_thread;
  for (;; ++thread.next) {
    if (thread.next == thread.end) move_to_next_slab(thread);
    if (thread.next->references.load(std::memory_order_acquire) == Slot::vacant) break;
  }
  Slot& slot = *thread.next++;
  const uint64_t sequence = take_sequence(thread, inputs);
  new (slot.room) Node(context, op, operand, std::move(inputs), sequence);
  ++thread.uncounted;
  thread.slab->filled.store(thread.slab->filled.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  slot.references.store(Slot::first_reference, std::memory_order_release);
  return Handle::adopt(slot.node());
}

Handle make_node(runtime::Context& context, Op&& op, Inputs&& inputs) {
  const uint64_t operand = take_operand(op, inputs);
  return make_node(context, SharedOp::find(std::move(op)), operand, std::move(inputs));
}

void retain(Node& node) noexcept { slot_of(node).references.fetch_add(1, std::memory_order_relaxed); }

void release(Node& node) noexcept {
  Slot& own = slot_of(node);
  if (own.references.fetch_sub(1, std::memory_order_acq_rel) != Slot::first_reference) return;
  ThreadState& thread = this_thread;
  own.next_dying = std::exchange(thread.dying, &own);
  if (std::exchange(thread.is_freeing, true)) return;
  while (thread.dying != nullptr) {
    Slab& slab = slab_of(*thread.dying);
    int64_t count = 0;
    for (; thread.dying != nullptr && &slab_of(*thread.dying) == &slab; ++count) {
      Slot& slot = *std::exchange(thread.dying, thread.dying->next_dying);
      prefetch_earlier_nodes(slot.node());
      slot.node().~Node();
      slot.marks.store(0, std::memory_order_relaxed);
      slot.references.store(Slot::vacant, std::memory_order_release);
    }
    slab.vacated.fetch_add(static_cast<uint64_t>(count), std::memory_order_relaxed);
    thread.uncounted -= count;
  }
  thread.is_freeing = false;
  if (thread.uncounted < -std::ssize(slab_of(own).slots)) live_nodes += std::exchange(thread.uncounted, 0);
}

std::int32_t count_references(const Node& node) { return slot_of(node).references.load(std::memory_order_acquire); }

std::int64_t count_nodes() { return live_nodes.load(std::memory_order_relaxed) + this_thread.uncounted; }

void add_mark(const Node& node, Mark mark) {
  std::atomic<std::uint8_t>& marks = slot_of(node).marks;
  marks.store(marks.load(std::memory_order_relaxed) | static_cast<std::uint8_t>(mark), std::memory_order_release);
}

std::vector<Handle> find_marked(const runtime::Context& context, Mark mark,
                                const std::function<bool(const Node&)>& wanted) {
  std::unique_lock lock(slabs().mutex);
  const std::vector<Slab*> all = slabs().all;
  lock.unlock();

  std::vector<Handle> found;
  for (Slab* slab : all) {
    if (slab->taken() == 0) continue;
    for (Slot& slot : slab->slots) {
      const auto is_marked = [&] {
        return (slot.marks.load(std::memory_order_acquire) & static_cast<std::uint8_t>(mark)) != 0;
      };
      Handle node = is_marked() ? slot.try_retain() : nullptr;
      // The slot may have passed to another node meanwhile.
      if (node && is_marked() && &node->context == &context && !node->is_stored() && (!wanted || wanted(*node)))
        found.push_back(std::move(node));
    }
  }
  std::sort(found.begin(), found.end(), [](const Handle& a, const Handle& b) { return a->sequence < b->sequence; });
  return found;
}

Handle WeakHandle::lock() const {
  Handle node = node_ != nullptr ? slot_of(*node_).try_retain() : nullptr;
  return node && node->sequence == sequence_ ? node : nullptr;
}

}  // namespace sinter::detail::graph
