#include "graph/arena.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <new>

namespace sinter::detail::graph {
namespace {

struct Slot {
  /// Between these two, at 0, a node is being made or freed.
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

/// Slabs are never freed.
struct alignas(slab_bytes) Slab {
  std::array<Slot, slab_bytes / sizeof(Slot) - 1> slots;
  std::atomic<size_t> taken = 0;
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

std::atomic<uint64_t> made_nodes, freed_nodes;

struct ThreadState {
  /// The slots that it has yet to try. Other threads may take them too.
  Slot *next = nullptr, *end = nullptr;
  /// Nodes that die while others are being freed wait here, since a graph may be millions deep.
  Slot* dying = nullptr;
  bool is_freeing = false;
};
thread_local ThreadState this_thread;

/// The first that is mostly vacant, so that a short graph stays in cache.
Slab& slab_to_fill() {
  const std::scoped_lock lock(slabs().mutex);
  for (Slab* slab : slabs().all) {
    if (2 * slab->taken.load(std::memory_order_relaxed) <= slab->slots.size()) return *slab;
  }
  return *slabs().all.emplace_back(new Slab);
}

Slot& take_slot() {
  for (ThreadState& thread = this_thread;;) {
    if (thread.next == thread.end) {
      Slab& slab = slab_to_fill();
      thread.next = slab.slots.data();
      thread.end = thread.next + slab.slots.size();
    }
    Slot& slot = *thread.next++;
    if (std::int32_t count = Slot::vacant; slot.references.compare_exchange_strong(count, 0)) {
      slab_of(slot).taken.fetch_add(1, std::memory_order_relaxed);
      return slot;
    }
  }
}

void vacate(Slot& slot) {
  slot.marks.store(0, std::memory_order_relaxed);
  slab_of(slot).taken.fetch_sub(1, std::memory_order_relaxed);
  slot.references.store(Slot::vacant, std::memory_order_release);
}

}  // namespace

Handle make_node(runtime::Context& context, const SharedOp& op, uint64_t operand, Inputs&& inputs) {
  Slot& slot = take_slot();
  const uint64_t sequence = made_nodes.fetch_add(1, std::memory_order_relaxed);
  try {
    new (slot.room) Node(context, op, operand, std::move(inputs), sequence);
  } catch (...) {
    vacate(slot);
    ++freed_nodes;
    throw;
  }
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
  uint64_t count = 0;
  for (; thread.dying != nullptr; ++count) {
    Slot& slot = *std::exchange(thread.dying, thread.dying->next_dying);
    prefetch_earlier_nodes(slot.node());
    slot.node().~Node();
    vacate(slot);
  }
  thread.is_freeing = false;
  freed_nodes.fetch_add(count, std::memory_order_relaxed);
}

std::int32_t count_references(const Node& node) { return slot_of(node).references.load(std::memory_order_acquire); }

std::int64_t count_nodes() {
  return static_cast<std::int64_t>(made_nodes.load(std::memory_order_relaxed) -
                                   freed_nodes.load(std::memory_order_relaxed));
}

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
    if (slab->taken.load(std::memory_order_relaxed) == 0) continue;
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
