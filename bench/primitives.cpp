#include "workloads.hpp"

namespace workloads {

Floats cumsum(const Floats& x) { return sn::cumsum(x); }
Floats cumsum_columns(const Floats& x) { return sn::cumsum(x, 0); }
Floats sort(const Floats& x) { return sn::sort(x); }
Floats sort_rows(const Floats& x) { return sn::sort(x, 1); }
Longs argsort(const Floats& x) { return sn::argsort(x); }
Longs histogram(const Bytes& x) { return sn::histogram(x, 256, {{0, 256}}).counts; }
Bytes read_bytes(const Bytes& x) { return sn::max(x); }
Floats compact(const Floats& x) { return x(x < 0.5); }
Floats gather(const Floats& table, const sn::Array<int>& places) { return 2 * table(places) + 1; }
Floats top_k(const Floats& x) { return sn::top_k(x, 16).values; }

Floats add_at(const sn::Array<int>& places, const Floats& weights) {
  auto totals = sn::zeros<float>({1 << 16});
  sn::add_at(totals, places, weights);
  return totals;
}

}  // namespace workloads
