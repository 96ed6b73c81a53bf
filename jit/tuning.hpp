#pragma once

// Every number that the compiler is tuned by. None changes a result, but for the order of a float sum.
//
// A figure like "half: heat 1.3" is the time of that benchmark with the constant halved, over its time as it stands:
// the worst of those that the change reaches, on an H100 or on two cores under PoCL. See docs/contributing.md.

#include <cstdint>

#include "base/target.hpp"

namespace sinter::jit::tuning {

/// One value for the GPU's schedules, and one for the CPU's.
struct ByDevice {
  std::int64_t gpu, cpu;

  std::int64_t operator()(const Target& target) const { return target.gpu_schedules ? gpu : cpu; }
};

using Number = const std::int64_t;

// Hardware.

inline Number warp_items = 32;
inline Number cache_line_bytes = 64;
/// Elements in the widest access that a GPU's item makes, and so in a Philox block of floats.
inline Number gpu_lanes = 4;
/// Floats in the widest vector of OpenCL C, which fills a line of the cache.
inline Number cpu_lanes = 16;

// The cost model. Its unit is the time in which the whole device runs one instruction for one element.

inline const ByDevice instructions_per_byte{10, 3};
inline const ByDevice instructions_per_launch{100'000'000, 1'000'000};
inline const ByDevice items_to_fill_unit{1024, 1};
inline const ByDevice instructions_per_strided_load{128, 16};
inline const ByDevice instructions_per_cold_strided_load{320, 240};

// Fusion.

inline Number max_kernel_text = 1500;
inline Number max_repeated_text = 400;
inline Number stage_instructions = 6;
inline Number short_reduction = 32;
inline Number max_index_weight = 96;
inline Number max_fused_writes = 8;
inline Number max_bordered_loads = 5;
inline Number near_distance = 4;
inline const ByDevice longest_lone_row{16384, 65536};
inline const ByDevice rows_to_fill_unit{4, 8};

// Loops and unrolling.

inline Number min_rolled_operations = 24;
inline Number max_unrolled_text = 640;
inline const ByDevice longest_unrolled_row{8, 16};
inline Number light_text = 24;
inline Number max_unrolled_loop_text = 64;
inline Number max_early_loads = 48;
inline Number max_literal_size = 64;
inline Number max_inlined_text = 480;

// Reductions.

inline Number sum_run_length = 16;
inline const ByDevice shortest_row_block{4096, 16384};
inline const ByDevice shortest_column_block{32, 256};
inline Number gpu_row_blocks_per_unit = 64;
inline Number gpu_column_items_per_unit = 8192;
inline Number gpu_row_share = 16;
inline Number gpu_max_held_share = 32;
inline Number cpu_rows_at_once = 8;
inline Number cpu_column_strip = 1024;
inline Number cpu_worth_caching = 10;

// Element-wise work and tiles.

inline Number gpu_group = 256;
inline Number gpu_item_text = 800;
inline Number cpu_work_per_item = 1 << 18;
inline Number cpu_items_per_unit = 32;
inline Number cpu_scalar_border = 8;
inline Number cpu_long_row = 2048;
inline Number shortest_tile_side = 16;
inline const ByDevice longest_tile_side{64, 256};

// Sliding windows.

inline const ByDevice max_pipeline_text{420, 500};
inline const ByDevice widest_strip{512, 2048};
inline Number gpu_window_registers = 96;
inline const ByDevice bands_per_unit{16, 8};
inline Number cpu_max_stages = 14;
inline Number cpu_line_buffer_bytes = 200 << 10;

// Primitives.

inline Number gpu_scan_block = 4096;
inline Number gpu_histogram_group = 512;
inline const ByDevice histogram_bytes{32 << 10, 128 << 10};
inline Number longest_sorting_network = 2048;

}  // namespace sinter::jit::tuning
