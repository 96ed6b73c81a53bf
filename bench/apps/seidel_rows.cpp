// Gauss-Seidel sweeps by rows: each row reads its neighbours in the new row above it.
#include "apps.hpp"

APP(seidel_rows) {
  const int n = gpu ? 1024 : 256, sweeps = longer(4);
  const auto start = noise<float>({n, n}, 1);
  return [=] {
    const slice left(none, -2), inner(1, -1), right(2, none);
    auto u = start;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int i = 1; i < n - 1; ++i)
        u.at(i, inner) = 0.2f * (u(i - 1, left) + u(i - 1, right) + u(i, left) + u(i, right) + u(i + 1, inner));
    }
    return Figures{sn::mean(u).item(), sn::stddev(u).item()};
  };
}
