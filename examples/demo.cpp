// Estimates pi and finds a picture's edges, each fused and with one kernel for each operation.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <sinter/image.hpp>
#include <sinter/sinter.hpp>
#include <string>

namespace {

namespace sn = sinter;
using sn::ellipsis, sn::newaxis, sn::none, sn::slice;
using Picture = sn::Array<std::uint8_t>;

double estimate_pi(int points) {
  sn::Generator rng(42);
  auto x = rng.uniform<float>({points});
  auto y = rng.uniform<float>({points});
  return 4 * sn::mean(x * x + y * y < 1).item();
}

Picture mandelbrot(int height, int width) {
  auto cx = sn::linspace<float>(-2.3, 0.9, width);
  auto cy = sn::linspace<float>(-1.2, 1.2, height)(slice(), newaxis);
  auto x = sn::zeros<float>({height, width});
  auto y = x;
  auto steps = x;
  for (int step = 0; step < 64; ++step) {
    auto inside = x * x + y * y <= 4;
    auto next_x = x * x - y * y + cx;
    y = sn::where(inside, 2 * x * y + cy, y);
    x = sn::where(inside, next_x, x);
    steps += inside;
  }
  auto shade = steps(ellipsis, newaxis);
  auto colour = 127.5 * (1 + sn::cos(0.3 * shade + sn::array<float>({3.0, 3.6, 4.2})));
  return sn::astype<std::uint8_t>(sn::where(shade < 64, colour, 0));
}

sn::Array<float> brightness(const Picture& picture) {
  auto f = sn::astype<float>(picture);
  if (f.ndim() == 2) return f;
  if (f.shape()[2] < 3) return f(ellipsis, 0);
  return 0.299 * f(ellipsis, 0) + 0.587 * f(ellipsis, 1) + 0.114 * f(ellipsis, 2);
}

// A blur across, a blur down, and the size of Sobel's gradient.
Picture edge_map(const Picture& picture) {
  const slice all, low(none, -2), mid(1, -1), high(2, none);
  auto g = sn::pad(brightness(picture), 2, sn::Border::edge);
  auto h = (g(all, low) + 2 * g(all, mid) + g(all, high)) / 4;
  auto s = (h(low) + 2 * h(mid) + h(high)) / 4;
  auto gx = (s(low, high) + 2 * s(mid, high) + s(high, high)) - (s(low, low) + 2 * s(mid, low) + s(high, low));
  auto gy = (s(high, low) + 2 * s(high, mid) + s(high, high)) - (s(low, low) + 2 * s(low, mid) + s(low, high));
  return sn::astype<std::uint8_t>(sn::clip(sn::sqrt(gx * gx + gy * gy), 0, 255));
}

/// The best of a few runs, since the first one compiles.
double report_time(const char* label, const std::function<void()>& work) {
  double best = 1e30;
  for (int run = 0; run < 4; ++run) {
    sn::sync();
    sn::reset_stats();
    const auto start = std::chrono::steady_clock::now();
    work();
    sn::sync();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  const auto launches = static_cast<int>(sn::stats().launches);
  std::printf("  %-8s %9.3f ms in %2d launch%s\n", label, best, launches, launches == 1 ? "" : "es");
  return best;
}

void compare(const std::function<void()>& work) {
  const double fused = report_time("fused", work);
  const sn::Unfused one_kernel_for_each_operation;
  std::printf("  fusion makes it %.1f times as fast\n", report_time("unfused", work) / fused);
}

void write(const std::filesystem::path& path, const Picture& picture) {
  sn::image::write(path, picture);
  std::printf("Wrote %s\n", std::filesystem::absolute(path).string().c_str());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::puts(
        "usage: demo [picture.png]\nWrites edges.png, and mandelbrot.png if no picture is given, in this folder.");
    return argc == 2 && std::string(argv[1]) == "--help" ? 0 : 2;
  }
  if (std::error_code absent; argc == 2 && std::filesystem::equivalent(argv[1], "edges.png", absent)) {
    throw sn::FileError("the result would overwrite the picture: give it another name than edges.png");
  }
  const Picture picture = argc == 2 ? sn::image::read(argv[1]) : mandelbrot(1536, 2048);
  sn::eval(picture);
  std::printf("Device: %s\n\n", sn::current_device().name().c_str());

  const int points = sn::current_device().is_gpu() ? 1 << 26 : 1 << 24;
  std::printf("Pi from %d random points: %.5f\n", points, estimate_pi(points));
  compare([&] { estimate_pi(points); });

  std::printf("\nEdges of a picture of shape %s\n", to_string(picture.shape()).c_str());
  compare([&] { sn::eval(edge_map(picture)); });

  std::printf("\n");
  if (argc == 1) write("mandelbrot.png", picture);
  write("edges.png", edge_map(picture));
} catch (const sn::Error& error) {
  std::fprintf(stderr, "demo: %s\n", error.what());
  return 1;
}
