#include "eval/plan_cache.hpp"

#include "base/hash.hpp"
#include "eval/dump.hpp"
#include "runtime/trace.hpp"

namespace sinter::lazy {
namespace {

constexpr size_t max_plans = 8192;
constexpr size_t max_key_words = 1 << 22;

}  // namespace

size_t PlanCache::Hash::operator()(const Key& key) const {
  return hash_bytes(key.data(), key.size() * sizeof(uint64_t));
}

BuiltPlan build_plan(const jit::Tape& tape, runtime::Context& context, const jit::Options& options) {
  BuiltPlan built;
  {
    const runtime::TraceSpan span("build", "plan");
    built.plan = jit::compile(tape, context.target(), options);
    if (options.keeps_dumps) dump(tape, built.plan);
  }
  std::vector<Source> sources;
  for (jit::Kernel& kernel : built.plan.kernels) {
    // Before anything is built or run for a plan that cannot end.
    for (const jit::BufferId id : kernel.writes) {
      if (kernel.donations.empty()) context.check_fits(built.plan.buffers[id].bytes());
    }
    if (kernel.transform) context.prepare(*kernel.transform);
    if (!kernel.transform) sources.push_back(std::exchange(kernel.source, {}));
    kernel.notes = std::string();
    kernel.dumps.clear();
  }
  const std::vector<std::shared_ptr<runtime::BuiltKernel>> kernels = context.kernels(sources);
  auto next = kernels.begin();
  for (const jit::Kernel& kernel : built.plan.kernels) built.kernels.push_back(kernel.transform ? nullptr : *next++);
  return built;
}

BuiltPlan* PlanCache::find(const Key& key) {
  const auto known = entries_.find(key);
  if (known == entries_.end()) return nullptr;
  by_age_.splice(by_age_.end(), by_age_, known->second.age);
  return &known->second.built;
}

void PlanCache::add(Key key, BuiltPlan built) {
  if (entries_.contains(key)) return;
  key.shrink_to_fit();
  for (; !by_age_.empty() && (entries_.size() >= max_plans || words_ > max_key_words); by_age_.pop_front()) {
    words_ -= by_age_.front()->size();
    entries_.erase(entries_.find(*by_age_.front()));
  }
  auto& [kept, entry] = *entries_.emplace(std::move(key), Entry{std::move(built), {}}).first;
  entry.age = by_age_.insert(by_age_.end(), &kept);
  words_ += kept.size();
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
