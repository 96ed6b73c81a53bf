// sinter_sweep gpu|cpu [workload ...]: looks for cliffs, with no device. It plans each workload at sizes that double,
// and halves each interval over which the launches or the bytes for each element change much, down to two neighbours.
//
// A cliff doubles one of the two. From one launch to two is the least step that there can be, and is not counted.

#include <algorithm>
#include <iostream>
#include <map>

#include "catalogue.hpp"
#include "runtime/counters.hpp"
#include "runtime/dry_run.hpp"

namespace {

using namespace workloads;
using std::int64_t;

constexpr int64_t least_elements = 1 << 10, most_elements = 1 << 26;

struct Counts {
  int64_t elements, launches, bytes;

  double bytes_each() const { return static_cast<double>(bytes) / static_cast<double>(elements); }
};

double ratio(double a, double b) { return std::max(a, b) / std::min(a, b); }

/// The larger of the two changes.
double jump(const Counts& a, const Counts& b) {
  if (a.launches + b.launches == 3) return std::min(ratio(a.bytes_each(), b.bytes_each()) / 1.5, 1.9);
  return std::max(ratio(static_cast<double>(a.launches), static_cast<double>(b.launches)),
                  ratio(a.bytes_each(), b.bytes_each()));
}

/// One workload, with some of its large extents set to `n` and the others fixed.
class Sweep {
 public:
  Sweep(const Workload& workload, std::string kind, std::function<Sizes(int64_t)> sizes)
      : workload_(workload), kind_(std::move(kind)), sizes_(std::move(sizes)) {}

  /// Returns the count of cliffs, which it prints.
  int run() {
    for (int64_t n = 16; n <= most_elements; n *= 2) {
      const std::optional<Counts>& own = counts(n);
      if (own && (own->elements > most_elements || (counts(2 * n) && counts(2 * n)->elements == own->elements))) break;
      search(n - 1, n);
      search(n, n + 1);
      search(n + 1, 2 * n - 1);
    }
    return cliffs_;
  }

 private:
  /// Nothing if the workload is too small for the sweep or for its own indices, or too large for the device.
  const std::optional<Counts>& counts(int64_t n) {
    const auto [entry, is_new] = known_.try_emplace(n);
    if (!is_new) return entry->second;
    try {
      const Prepared work = workload_.prepare(sizes_(n));
      auto& counters = sn::runtime::counters;
      counters.launches = counters.bytes_moved = 0;
      work.run();
      if (work.elements >= least_elements && counters.launches > 0)
        entry->second = {work.elements, counters.launches, counters.bytes_moved};
    } catch (const sn::Error&) {
      // It stays empty.
    }
    return entry->second;
  }

  void search(int64_t low, int64_t high) {
    const std::optional<Counts>& a = counts(low);
    const std::optional<Counts>& b = counts(high);
    if (!b || (a && jump(*a, *b) < 2)) return;
    if (high > low + 1) {
      search(low, (low + high) / 2);
      search((low + high) / 2, high);
    } else if (a) {
      std::cout << workload_.name << ", " << kind_ << ", from " << low << " to " << high << ": " << a->launches
                << " and " << b->launches << " launches, " << a->bytes << " and " << b->bytes << " bytes\n";
      ++cliffs_;
    }
  }

  const Workload& workload_;
  std::string kind_;
  std::function<Sizes(int64_t)> sizes_;
  std::map<int64_t, std::optional<Counts>> known_;
  int cliffs_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: sinter_sweep gpu|cpu [workload ...]");
  const std::vector<std::string> names(argv + 2, argv + argc);
  sn::runtime::exchange_scoped_context(&sn::runtime::dry_context(argv[1]));
  int cliffs = 0;
  for (const Workload& workload : catalogue()) {
    if (!names.empty() && std::count(names.begin(), names.end(), workload.name) == 0) continue;
    cliffs += Sweep(workload, "all extents", [](int64_t n) { return Sizes{.first = n, .others = n}; }).run();
    cliffs += Sweep(workload, "the first", [](int64_t n) { return Sizes{.first = n, .others = 128}; }).run();
    cliffs += Sweep(workload, "the others", [](int64_t n) { return Sizes{.first = 128, .others = n}; }).run();
  }
  std::cout << cliffs << " cliffs\n";
  return cliffs == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
