#pragma once

#include <bit>
#include <cstdint>

namespace sinter {

/// All that the compiler knows of a device. Tests narrow it, or give a CPU the description of a GPU.
struct Target {
  /// Groups of many items, or else items that loop in vectors.
  bool gpu_schedules = true;
  int compute_units = 1;
  int max_group_size = 256;
  int max_argument_bytes = 1024;
  std::int64_t local_memory_bytes = 32 << 10;
  std::int64_t cache_bytes = 32 << 20;
  std::int64_t max_buffer_bytes = std::int64_t{1} << 30;
  /// For a checker that finds reads of what was never written. Each array then gets memory that nothing has touched,
  /// and kernels do not read the spare end of its last vector, which they would only discard.
  bool checks_memory = false;
  bool has_fp64 = true;
  /// The driver takes NVIDIA's inline PTX, as of Ampere: see jit/emit/cl/ptx.cl.
  bool has_ptx = false;
  /// As of Hopper, a warp multiplies small matrices of doubles in one instruction.
  bool has_double_matrices = false;
  /// Built-in functions run on a CPU, where they are slow or vary with the vector's width: see jit/emit/cl.
  bool is_cpu = false;
  /// From this many elements, a kernel is specialised to small extents and to alignment. Below it, one general
  /// kernel serves all sizes, since a build costs more than specialising could save.
  std::int64_t large_kernel_elements = 1 << 15;

  /// The work shrinks or grows from step to step, so that a text which is made for its sizes would run only once.
  bool sizes_vary = false;
  /// A kernel whose indices stay below this computes them in 32 bits. It leaves room for a counter to pass its end.
  std::int64_t max_narrow_index = (std::int64_t{1} << 31) - (1 << 24);

  /// The instructions of one launch, for each compute unit. A GPU that drives a display ends a launch after about two
  /// seconds. This takes an H100 ten milliseconds, and a unit with 8 lanes at 1 GHz a quarter of a second.
  std::int64_t max_unit_work = std::int64_t{1} << 31;
  /// As many groups of 256 as a unit runs at once.
  static constexpr std::int64_t groups_per_unit = 8;

  double max_launch_work() const { return static_cast<double>(max_unit_work) * compute_units; }
  /// Other data needs room too, so an array counts on half of the cache.
  bool outgrows_cache(std::int64_t bytes) const { return bytes > cache_bytes / 2; }
  /// The largest group whose items can pair up all the way down.
  std::int64_t power_of_two_group() const { return std::bit_floor(static_cast<unsigned>(max_group_size)); }
};

}  // namespace sinter
