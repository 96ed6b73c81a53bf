#pragma once

// The benchmark's programs, written as a user would write them: with no `eval` and no hints.
// bench/workloads.py has the same ones for the Python peers.

#include <cstdint>
#include <sinter/sinter.hpp>
#include <tuple>

namespace workloads {

namespace sn = sinter;
using Floats = sn::Array<float>;
using Doubles = sn::Array<double>;
using Complexes = sn::Array<std::complex<float>>;
using Bytes = sn::Array<std::uint8_t>;
using Longs = sn::Array<std::int64_t>;
using Pair = std::tuple<Floats, Floats>;
using Triple = std::tuple<Floats, Floats, Floats>;

Floats hypot2(const Floats& a, const Floats& b);
Pair black_scholes(const Floats& s, const Floats& k, const Floats& t);
Floats sq_distance(const Floats& a, const Floats& b);
Floats softmax(const Floats& x);
Floats standardize(const Floats& x);
Longs nearest(const Floats& points, const Floats& centres);
Floats add_transposed(const Floats& a, const Floats& b);
Floats heat(Floats u);
Bytes edges(const Bytes& rgb);
sn::Array<int> mandelbrot(const Floats& re, const Floats& im);
sn::Array<double> mc_pi(std::int64_t n);
Floats mc_asian(std::int64_t n);
Floats small_chain(const Floats& a, const Floats& b);

// Whole numerical schemes.
Triple shallow_water(Floats h, Floats hu, Floats hv);
Triple fdtd(Floats e, Floats hx, Floats hy);
Triple cavity(Floats u, Floats v, Floats p);
Pair nbody(const Floats& position, const Floats& velocity, const Floats& mass);
Floats kmeans(const Floats& points, Floats centres);
Floats diffusion3d(Floats u);

// Single calls of the primitives. `read_bytes` is what a histogram is measured against.
Floats cumsum(const Floats& x);
Floats cumsum_columns(const Floats& x);
Floats sort(const Floats& x);
Floats sort_rows(const Floats& x);
Longs argsort(const Floats& x);
Longs histogram(const Bytes& x);
Bytes read_bytes(const Bytes& x);
Floats compact(const Floats& x);
Floats gather(const Floats& table, const sn::Array<int>& places);
Floats add_at(const sn::Array<int>& places, const Floats& weights);
Floats top_k(const Floats& x);

// Linear algebra and transforms.
Floats matmul(const Floats& a, const Floats& b);
Doubles matmul_doubles(const Doubles& a, const Doubles& b);
Floats dense_layer(const Floats& x, const Floats& w, const Floats& b);
Floats small_inv(const Floats& a);
Floats solve(const Floats& a, const Floats& b);
Floats cholesky(const Floats& a);
Complexes fft(const Complexes& z);

/// Evenly spread values from a hash of each element's position, which the peers can reproduce.
Floats noise(const sn::Shape& shape, std::uint32_t salt, float low = 0, float high = 1);

}  // namespace workloads
