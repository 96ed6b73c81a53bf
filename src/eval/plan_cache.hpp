#pragma once

// Plans by the structure and sizes of their graphs. A new size costs a new plan, but seldom a new kernel: sizes
// reach kernels as arguments, and programs are cached by their text.

#include <list>
#include <memory>
#include <unordered_map>
#include <vector>

#include "compile.hpp"
#include "eval/pending.hpp"

namespace sinter::lazy {

struct BuiltPlan {
  jit::Plan plan;
  std::vector<std::shared_ptr<runtime::BuiltKernel>> kernels;  // null for a library's

  /// A table as it was last uploaded. It is often the same the next time.
  struct Table {
    std::vector<char> bytes;
    std::shared_ptr<runtime::Buffer> buffer;
  };
  std::unordered_map<jit::BufferId, Table> tables;
};

/// Plans and builds. It needs no lock.
BuiltPlan build_plan(const jit::Tape& tape, runtime::Context& context, const jit::Options& options);

/// The caller holds the graph mutex.
class PlanCache {
 public:
  using Key = std::vector<uint64_t>;

  /// Null if there is none. It stays valid until the next `add`.
  BuiltPlan* find(const Key& key);
  void add(Key key, BuiltPlan built);
  void clear();

  /// Has later plans give the kernel with this source a smaller group, or no longer.
  void avoid(const std::string& source);
  void allow(const std::string& source);
  const jit::Refusals& refusals() const { return refusals_; }

 private:
  struct Hash {
    size_t operator()(const Key& key) const;
  };
  struct Entry {
    BuiltPlan built;
    std::list<const Key*>::iterator age;
  };

  std::unordered_map<Key, Entry, Hash> entries_;
  std::list<const Key*> by_age_;  // the longest unused first
  jit::Refusals refusals_;
  size_t words_ = 0;
};

}  // namespace sinter::lazy
