#include "eval/loop_cache.hpp"

#include <atomic>

#include "base/op_key.hpp"
#include "loops/lower_step.hpp"

namespace sinter::lazy {
namespace {

constexpr size_t max_loops = 1024;

std::atomic<uint64_t> made_loops;

std::vector<uint64_t> key_of(const jit::Step& step) {
  std::vector<uint64_t> key{static_cast<uint64_t>(step.counter.extent()), step.next.size()};
  key.insert(key.end(), step.next.begin(), step.next.end());
  for (const jit::TapeNode& node : step.tape) {
    write_key(node, key);
    key.insert(key.end(), {node.starts.size(), node.inputs.size()});
    key.insert(key.end(), node.inputs.begin(), node.inputs.end());
    for (const jit::Index& start : node.starts)
      key.insert(key.end(),
                 {static_cast<uint64_t>(start.constant()), static_cast<uint64_t>(start.stride(step.counter))});
  }
  return key;
}

}  // namespace

std::optional<Op> LoopCache::find(const jit::Step& step, const Target& target) {
  std::vector<uint64_t> key = key_of(step);
  const std::scoped_lock lock(mutex_);
  if (const auto known = loops_.find(key); known != loops_.end()) return known->second;
  std::optional<Op> loop = jit::lower_step(step, target);
  if (loop) loop->as<ops::Loop>().number = ++made_loops;
  if (loops_.size() >= max_loops) loops_.clear();
  return loops_.emplace(std::move(key), loop).first->second;
}

void LoopCache::clear() {
  const std::scoped_lock lock(mutex_);
  loops_.clear();
}

}  // namespace sinter::lazy
