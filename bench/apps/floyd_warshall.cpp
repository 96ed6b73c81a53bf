// The shortest paths between all pairs of a dense graph.
#include "apps.hpp"

APP(floyd_warshall) {
  const int n = gpu ? 2048 : 384;
  const auto lengths = stored(noise<float>({n, n}, 1) + 0.01f);
  return [=] {
    auto path = lengths;
    for (int k = 0; k < n; ++k) path = sn::minimum(path, path(slice(), k, newaxis) + path(k));
    return Figures{sn::mean(path).item(), sn::max(path).item()};
  };
}
