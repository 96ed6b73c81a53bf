#include "eval/plan_cache.hpp"

#include "base/hash.hpp"
#include "eval/dump.hpp"
#include "runtime/trace.hpp"

namespace sinter::lazy {
namespace {

constexpr size_t max_plans = 8192;
constexpr size_t max_key_words = 1 << 21;

}  // namespace

size_t PlanCache::Hash::operator()(const Key& key) const {
  return hash_bytes(key.data(), key.size() * sizeof(uint64_t));
}

BuiltPlan& PlanCache::get(const Pending& pending, runtime::Context& context, bool fuse) {
  key_.assign(1, fuse ? 1 : 0);
  pending.write_key(key_);
  if (const auto known = entries_.find(key_); known != entries_.end()) {
    by_age_.splice(by_age_.end(), by_age_, known->second.age);
    return known->second.built;
  }

  BuiltPlan built;
  {
    const runtime::TraceSpan span("build", "plan");
    const jit::Tape tape = pending.tape();
    built.plan = jit::compile(tape, context.target(), {fuse, refusals_, is_dumping()});
    if (is_dumping()) dump(tape, built.plan);
  }
  // Before anything is built or run for a plan that cannot end.
  for (const jit::Kernel& kernel : built.plan.kernels) {
    for (const jit::BufferId id : kernel.writes) {
      if (kernel.donations.empty()) context.check_fits(built.plan.buffers[id].bytes());
    }
  }
  for (jit::Kernel& kernel : built.plan.kernels) {
    built.programs.push_back(kernel.product || context.is_dry() ? nullptr
                                                                : &context.program(std::exchange(kernel.source, {})));
    kernel.notes = std::string();
    kernel.dumps.clear();
  }
  for (; !by_age_.empty() && (entries_.size() >= max_plans || words_ > max_key_words); by_age_.pop_front()) {
    words_ -= by_age_.front()->size();
    entries_.erase(entries_.find(*by_age_.front()));
  }
  auto& [key, entry] = *entries_.emplace(key_, Entry{std::move(built), {}}).first;
  entry.age = by_age_.insert(by_age_.end(), &key);
  words_ += key.size();
  return entry.built;
}

void PlanCache::clear() {
  entries_.clear();
  by_age_.clear();
  words_ = 0;
}

void PlanCache::avoid(const std::string& source) {
  refusals_.insert(source);
  clear();
}

void PlanCache::allow(const std::string& source) {
  refusals_.erase(source);
  clear();
}

}  // namespace sinter::lazy
