// A pseudo-spectral solver for a viscous fluid on a periodic square. Random vorticity gathers into a few vortices.

#include <numbers>
#include <sinter/image.hpp>

#include "monte_carlo/support.hpp"

namespace {

using sn::newaxis, sn::slice;
using Spectrum = sn::Array<std::complex<float>>;

/// The wave numbers of the half spectrum of a square whose side is 2 pi.
struct Waves {
  explicit Waves(std::int64_t side)
      : x(sn::fft::rfftfreq<float>(side, 1 / static_cast<double>(side))),
        y(sn::fft::fftfreq<float>(side, 1 / static_cast<double>(side))(slice(), newaxis)),
        squares(x * x + y * y),
        is_kept(3 * sn::abs(x) < side && 3 * sn::abs(y) < side) {}

  Floats x, y, squares;
  /// Products of these waves do not fold back onto them.
  sn::Array<bool> is_kept;
};

/// The rate at which the flow carries its own vorticity about.
Spectrum advection(const Spectrum& vorticity, const Waves& k) {
  constexpr std::complex<float> i(0, 1);
  const Spectrum stream = vorticity / sn::maximum(k.squares, 1);
  const Floats fields = sn::fft::irfft2(i * sn::stack({k.y * stream, -k.x * stream, k.x * vorticity, k.y * vorticity}));
  return sn::where(k.is_kept, -sn::fft::rfft2(fields[0] * fields[2] + fields[1] * fields[3]), 0);
}

void report_totals(const char* when, const Spectrum& vorticity, const Waves& k) {
  const Floats field = sn::fft::irfft2(vorticity), stream = sn::fft::irfft2(vorticity / sn::maximum(k.squares, 1));
  std::cout << when << ": energy " << sn::mean(field * stream).item() / 2 << ", enstrophy "
            << sn::mean(field * field).item() / 2 << '\n';
}

/// Red turns one way, and blue the other.
void draw(const Floats& field) {
  const Floats spin = sn::tanh(field / (2 * sn::stddev(field)))(sn::ellipsis, newaxis);
  const Floats ink = sn::where(spin > 0, sn::array<float>({70, 230, 215}), sn::array<float>({225, 160, 80}));
  sn::image::write("vortices.png", sn::astype<std::uint8_t>(255 - sn::abs(spin) * ink));
}

void simulate(const Options& options, sn::Generator& rng) {
  const std::int64_t side = count_of(options, "side", 8);
  if (side % 2 != 0) throw std::invalid_argument("--side must be even");
  const Waves k(side);
  Spectrum w = sn::fft::rfft2(rng.normal<float>({side, side})) * k.squares * sn::exp(-k.squares / 64) * k.is_kept;
  w /= sn::stddev(sn::fft::irfft2(w)) / 8;
  report_totals("Start", w, k);

  // Runge and Kutta's steps, with the viscous decay taken exactly.
  const double dt = 0.5 * std::numbers::pi / static_cast<double>(side);
  const Floats decay = sn::exp(-options.at("viscosity") * dt / 2 * k.squares);
  const auto steps = static_cast<std::int64_t>(options.at("time") / dt);
  Progress progress;
  for (std::int64_t step = 1; step <= steps; ++step) {
    const Spectrum a = dt * advection(w, k);
    const Spectrum b = dt * advection(decay * (w + a / 2), k);
    const Spectrum c = dt * advection(decay * w + b / 2, k);
    const Spectrum d = dt * advection(decay * (decay * w + c), k);
    w = decay * (decay * (w + a / 6) + (b + c) / 3) + d / 6;
    progress.show(step, steps);
  }
  report_totals("End", w, k);
  draw(sn::fft::irfft2(w));
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, "Follows turbulence in a plane as it decays, and draws its vorticity in vortices.png.",
             {{"side", 256}, {"viscosity", 8e-4}, {"time", 5}}, simulate);
}
