#pragma once

// The numbers that the compiler is tuned by. None changes a result, but for the order of a float sum.
//
// "Half: heat 1.3" is that benchmark's time with the constant halved, over its time as it stands: on an H100 or, after
// "CPU", on two cores under PoCL, where a tenth is noise. "Flat" means that half and double leave the benchmarks that
// they reach within noise, and "a bound" that they reach none: such a number limits a worst case, which it names.

#include <cstdint>

#include "base/target.hpp"

namespace sinter::jit::tuning {

/// One value for the GPU's schedules, and one for the CPU's.
struct ByDevice {
  std::int64_t gpu, cpu;

  std::int64_t operator()(const Target& target) const { return target.gpu_schedules ? gpu : cpu; }
};

using Number = const std::int64_t;

// Facts of the hardware.

inline Number warp_items = 32;
inline Number cache_line_bytes = 64;
/// Floats in the widest access that a GPU's item makes, and in a Philox block.
inline Number gpu_lanes = 4;
/// Floats in the widest vector of OpenCL C, which fills a line of the cache.
inline Number cpu_lanes = 16;
/// Bytes. What a unit's own cache holds, and what a gather from more than that moves for each element.
inline Number nearest_cache_bytes = 256 << 10, gathered_bytes = 32;

// The cost model. Its unit is the time in which the whole device runs one instruction for one element.

/// An H100 runs 29 T of them a second, and moves 3 TB. CPU half: fdtd 2.0.
inline const ByDevice instructions_per_byte{10, 3};
/// About 3.5 µs on an H100, and 20 under PoCL. Flat.
inline const ByDevice instructions_per_launch{100'000'000, 1'000'000};
/// Items. A GPU's 128 lanes each wait about 8 cycles for a result. Flat.
inline const ByDevice items_to_fill_unit{1024, 1};
/// For a load that runs across the lanes, from the cache: a GPU's warp takes 32 cycles, and a CPU loads lane by lane.
inline const ByDevice instructions_per_strided_load{128, 16};
/// From memory. Without tiles, `sum(a * b.T)` takes 4 copies on an H100 and about 20 under PoCL.
inline const ByDevice instructions_per_cold_strided_load{320, 240};

// Fusion.

/// Instructions. A bound on a build's time, which grows faster than the text.
inline Number max_kernel_text = 1500;
/// Instructions that inlining one value may add. A bound on text, which nested repeats multiply.
inline Number max_repeated_text = 400;
/// Instructions for each element, to keep a stage. Half: flat. Double: fdtd 1.3; CPU 1.5.
inline Number stage_instructions = 6;
/// Elements of a reduction that may be written out. A bound on text.
inline Number short_reduction = 32;
/// Terms of an index. A bound on planning, since reshapes of transposes double them.
inline Number max_index_weight = 96;
/// Small writes in a row. A bound on passes over the whole array, each of which costs more than a launch.
inline Number max_fused_writes = 8;
/// Gathers of gathers. A bound on text, of which a vector's lanes each take their own, and on loads that wait for
/// loads.
inline Number max_nested_gathers = 4;
/// Loads through one border on a GPU. A bound on their index arithmetic; a cross of five needs no stage.
inline Number max_bordered_loads = 5;
/// Elements between neighbours of a stencil, a border or a recurrence. Flat.
inline Number near_distance = 4;
/// Elements that one group or item reduces, though the device is not filled. Half: mc_pi 1.13.
inline const ByDevice longest_lone_row{16384, 65536};
/// Rows. A GPU's groups then have `items_to_fill_unit`; a bound on how unevenly a CPU's cores share them.
inline const ByDevice rows_to_fill_unit{4, 8};

// Loops and unrolling.

/// Operations, and steps. A bound on the table and its upload, which fewer would not repay in text.
inline const std::size_t min_rolled_operations = 24, min_rolled_steps = 4;
/// Steps after which a value may still be read, as in a leapfrog scheme. A bound on the state.
inline const std::size_t max_lag = 3;
/// How many times a loop must outweigh the storing of a result that may never be read, and the largest buffer its size.
/// A bound on what that wastes.
inline Number loop_to_kept_result = 16;
/// Sizes in a row, from which they count as varying. A bound on builds; a few steps of a stencil with no border have
/// fewer.
inline Number min_varying_sizes = 14;
/// Instructions of an axis that is written out. A bound on text.
inline Number max_unrolled_text = 640;
/// Of a first axis that is written out. A bound on text, within which a lattice of 19 velocities lies.
inline Number max_planes = 20;
/// Elements. Longer rows are read best by several lanes each. CPU half: kmeans 2.5.
inline const ByDevice longest_unrolled_row{8, 16};
/// Instructions of an element that waits for memory, and so is taken several at a time. Flat.
inline Number light_text = 24;
/// Instructions of a loop's body that a GPU unrolls. Half: mandelbrot 1.28.
inline Number max_unrolled_loop_text = 64;
/// Steps of a recurrence, which then cover a sector of floats. With 1, 2^18 lines of 128 along memory take 2.5 ms.
inline Number gpu_recurrence_batch = 8;
/// Loads in flight for a GPU's item. A bound on its registers.
inline Number max_early_loads = 48;
/// The largest stride or divisor in a specialised kernel's text. Half: add_transposed 1.24. Double: flat.
inline Number max_literal_size = 64;
/// Instructions of one helper's inlined calls. A bound on a build: many inlined `sin` or `pow` take seconds.
inline Number max_inlined_text = 480;

// Sequences of small kernels.

/// Groups of a kernel that one group runs in turn. A bound on what the other units lose by waiting.
inline const ByDevice max_sequenced_groups{8, 1};
/// Launches of one text, and of all. A bound on builds, since each set of texts is one more.
inline Number min_sequence_repeats = 8, min_sequenced_launches = 32;
/// Texts, and launches. Bounds on a build's time, and on a launch's.
inline Number max_sequence_members = 16, longest_sequence = 4096;

// Reductions.

/// Terms that are added one after another, as in NumPy's pairwise sum. CPU half: softmax 1.9.
inline Number sum_run_length = 16;
/// Elements of a light reduction for one group or item. Flat.
inline const ByDevice shortest_row_block{4096, 16384};
/// Rows. GPU flat. CPU double: matmul 2.7.
inline const ByDevice shortest_column_block{32, 256};
/// Elements, and results, up to which a GPU's reduction waits on latency, so that any order of memory will do. A bound
/// on the strided loads that this accepts.
inline Number gpu_small_reduction = 1 << 21, gpu_few_results = 2048;
/// Blocks. Flat.
inline Number gpu_row_blocks_per_unit = 64;
/// Items. Half: flat. Double: kmeans 1.09.
inline Number gpu_column_items_per_unit = 8192;
/// Elements of a row for each item. Half: mc_asian 1.14. Double: flat.
inline Number gpu_row_share = 16;
/// Elements of a row that an item holds. A bound on its registers.
inline Number gpu_max_held_share = 32;
/// Rows that are joined before they meet the partial results. Half and double: matmul 1.12.
inline Number cpu_rows_at_once = 8;
/// Columns of partial results. Half: standardize 1.2. Double: matmul 1.8.
inline Number cpu_column_strip = 1024;
/// Instructions of a value that is kept between passes over a row. Double: softmax 1.55.
inline Number cpu_worth_caching = 10;

// Element-wise work and tiles.

/// Items. Half: flat. Double: nearest 1.1.
inline Number gpu_group = 256;
/// Instructions for all of an item's elements. Flat, and a bound on text.
inline Number gpu_item_text = 800;
/// Instructions that are worth waking a core for. Flat.
inline Number cpu_work_per_item = 1 << 18;
/// Items, so that cores end together. Half: flat.
inline Number cpu_items_per_unit = 32;
/// Elements at the end of a row that are made singly, so that the rest needs no test. Flat.
inline Number cpu_scalar_border = 8;
/// Elements of a row that repay its two lines which are stored only partly past the caches. Flat.
inline Number cpu_long_row = 2048;
/// Elements. A stride of this many floats leaves one to a line of the cache.
inline Number shortest_tile_side = 16;
/// Elements. Half: flat. GPU double: add_transposed 1.38.
inline const ByDevice longest_tile_side{64, 256};

// Contractions.

/// Rows or columns, terms of each sum, and terms in all. A bound on padding, and on builds that could not be repaid.
inline Number narrowest_product = 8, shallowest_product = 8, smallest_product = 1 << 17;
/// Elements of a tile's longest side, and of all of it. Twice the area: matmul_doubles 1.12. Half: matmul 1.10.
inline Number gpu_product_side = 128, gpu_product_area = 128 * 64;
/// Of such a tile. Double: matmul 1.12. Half: matmul_doubles 1.74.
inline Number gpu_product_depth = 8;
/// Of a block. With its factors it takes 380 kB, and stays in a second-level cache.
inline Number cpu_product_rows = 144, cpu_product_row_bytes = 1024, cpu_product_depth = 128;
/// Terms for one group. A bound on the share of the partial results in the traffic; and on a launch, and on rounding.
inline const ByDevice shortest_product_block{128, 1024};
inline Number longest_product_block = 1 << 15;
/// Results that one evaluation of a factor serves, as placement counts them. A tile has up to four times as many, but
/// its factors' instructions compete with its products.
inline Number factor_reuse = 32;
/// Instructions of all that an item does with its sums. A bound on text.
inline Number max_epilogue_text = 1024;

// Sliding windows.

/// Instructions of all stages. Half: shallow_water 1.21. A bound on a build, since rows and lanes multiply it.
inline const ByDevice max_pipeline_text{420, 500};
/// Columns; twice as many for a light pipeline on a GPU. There, double: fdtd 1.23. CPU half and double:
/// diffusion3d 1.25.
inline const ByDevice widest_strip{256, 2048};
/// Registers of an item that hold earlier rows. Half: fdtd 2.0, heat 1.9. Double: fdtd 2.5.
inline Number gpu_window_registers = 96;
/// Instructions of a window for each quotient. Never in batches: tv_denoise 1.25. Always: shallow_water 1.15.
inline Number text_per_batched_quotient = 28;
/// Times the bytes of its last stage, from which a pipeline that is too large is cut there.
/// Never: a median of 5 x 5 floats stores 26 arrays, and takes 2.9.
inline Number cut_to_stage = 4;
/// Bands of rows, each of which warms up anew. Half: flat. GPU double: cavity 1.09.
inline const ByDevice bands_per_unit{16, 8};
/// Bytes, within a second-level cache. Flat.
inline Number cpu_line_buffer_bytes = 200 << 10;

// Primitives.

/// Elements. Flat.
inline Number gpu_scan_block = 4096;
/// Items. Half: histogram 1.08. Double: flat.
inline Number gpu_histogram_group = 512;
/// Bytes of counters for a group or an item. Flat.
inline const ByDevice histogram_bytes{32 << 10, 128 << 10};
/// Atomic scatters through the same places. Sorting 2^24 of them takes 1.6 ms, and spares each scatter about 0.2.
inline Number scatters_to_repay_sort = 12;
/// Keys. Flat for shorter rows, and a bound on local memory.
inline Number longest_sorting_network = 2048;

}  // namespace sinter::jit::tuning
