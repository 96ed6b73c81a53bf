#include "graph/shared_op.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <unordered_set>

#include "base/hash.hpp"
#include "base/op_key.hpp"

namespace sinter::detail::graph {
namespace {

/// The first so many, about 4 MB, are never freed, and so need not be counted. Some more are kept though no node has
/// them, since the plans that name them may be wanted again.
constexpr size_t max_idle_ops = 1 << 13;

std::atomic<uint64_t> made_ops;

/// By their hashes, the ops that this thread has found last. It holds a reference to each.
thread_local std::array<const SharedOp*, 256> recent_ops{};

Symbol symbol_of(const Op& op) {
  if (op.is<ops::Argument>()) return op.as<ops::Argument>().loop;
  if (op.is<ops::InnerLoop>()) return op.as<ops::InnerLoop>().outer;
  if (!op.has_rules()) return 0;
  Symbol latest = 0;
  for (const AxisRule& rule : op.rules()) latest = std::max(latest, rule.moved_by);
  return latest;
}

void release_recent_ops_when_thread_ends() {
  struct Guard {
    ~Guard() {
      for (const SharedOp*& op : recent_ops) {
        if (op != nullptr) std::exchange(op, nullptr)->release();
      }
    }
  };
  thread_local const Guard guard;
}

}  // namespace

SharedOp::SharedOp(Op&& op)
    : Op(std::move(op)),
      size_(Op::size()),
      bytes_(Op::bytes()),
      symbol_(symbol_of(*this)),
      stored_(is<ops::Input>() ? nullptr : &find({ops::Input{}, type, shape})),
      number_(++made_ops),
      stored_number_(stored_ != nullptr ? stored_->number_ : number_) {
  write_key(*this, words_);
  hash_ = hash_bytes(words_.data(), words_.size() * sizeof(uint64_t));
}

SharedOp::~SharedOp() {
  if (stored_ != nullptr) stored_->release();
}

const SharedOp& SharedOp::find(Op&& op) {
  // These are never evaluated, and hold what should die with their nodes.
  if (op.is<ops::Derived, ops::Masked>() || symbol_of(op) != 0) return *new SharedOp(std::move(op));

  std::array<uint64_t, max_op_words> words;
  uint64_t* end = words.data();
  for_each_word(op, [&](uint64_t word) { *end++ = word; });
  const uint64_t hash = std::accumulate(words.data(), end, uint64_t{0}, [](uint64_t so_far, uint64_t word) {
    return (so_far + word) * 0x9E3779B97F4A7C15U;
  });
  const SharedOp*& recent = recent_ops[hash >> 56];
  if (recent != nullptr && std::equal(words.data(), end, recent->words_.data(), std::to_address(recent->words_.end())))
    return recent->retained();
  release_recent_ops_when_thread_ends();
  const SharedOp& found = find_in_table(std::move(op));
  if (const SharedOp* old = std::exchange(recent, &found.retained())) old->release();
  return found;
}

const SharedOp& SharedOp::find_in_table(Op&& op) {
  using Words = std::vector<uint64_t>;
  struct ByWords {
    using is_transparent = void;
    size_t operator()(const Words& words) const { return hash_bytes(words.data(), words.size() * sizeof(uint64_t)); }
    size_t operator()(const SharedOp* known) const { return known->hash_; }
    bool operator()(const Words& words, const SharedOp* known) const { return words == known->words_; }
    bool operator()(const SharedOp* known, const Words& words) const { return words == known->words_; }
    bool operator()(const SharedOp* a, const SharedOp* b) const { return a == b; }
  };
  struct Table {
    std::recursive_mutex mutex;  // a new op looks for its stored form
    std::unordered_set<const SharedOp*, ByWords, ByWords> ops;
    size_t limit = 4 * max_idle_ops;
    Words wanted;
  };
  static Table& table = *new Table;

  const std::scoped_lock lock(table.mutex);
  table.wanted.clear();
  write_key(op, table.wanted);
  if (const auto known = table.ops.find(table.wanted); known != table.ops.end()) return (*known)->retained();
  if (table.ops.size() >= table.limit) {
    std::vector<const SharedOp*> idle;
    std::copy_if(table.ops.begin(), table.ops.end(), std::back_inserter(idle),
                 [](const SharedOp* known) { return !known->is_permanent_ && known->references_.load() == 1; });
    for (const SharedOp* known : idle) {
      table.ops.erase(known);
      known->release();
    }
    table.limit = 2 * table.ops.size() + 2 * max_idle_ops;
  }
  SharedOp& made = *new SharedOp(std::move(op));
  made.is_permanent_ = table.ops.size() < max_idle_ops;
  table.ops.insert(&made);
  return made.retained();
}

}  // namespace sinter::detail::graph
