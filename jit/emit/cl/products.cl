// The innermost loops of tiled products. They add to sums that the caller keeps.

//: multiply_add
INLINE T FN(multiply_add)(T a, T b, T c) {
  return AS_T(AS_U(a) * AS_U(b) + AS_U(c));
}

//: multiply_add float
INLINE T FN(multiply_add)(T a, T b, T c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

//: multiply_add double
INLINE T FN(multiply_add)(T a, T b, T c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

//: load_run
INLINE T FN(load_run)(local const S* first) {
  // A tile's rows are aligned to 16 bytes.
#if BITS == 64
  return (T)(*(local const HALF_T*)first, *(local const HALF_T*)(first + 2));
#else
  return *(local const T*)first;
#endif
}

//: multiply_tiles
INLINE void FN(multiply_tiles)(local const S* left, local const S* right, S* sums, int rows, int columns, int depth,
                               int left_pitch, int right_pitch, int row_gap, int column_gap) {
  // Both tiles lie by depth. An item has runs of four rows and of four columns, a gap apart, and T is such a run.
#pragma unroll
  for (int k = 0; k < depth; ++k) {
    S down[16], across[16];
#pragma unroll
    for (int r = 0; r < rows; r += 4) {
      const T run = FN(load_run)(left + k * left_pitch + r / 4 * row_gap);
      down[r] = run.x, down[r + 1] = run.y, down[r + 2] = run.z, down[r + 3] = run.w;
    }
#pragma unroll
    for (int c = 0; c < columns; c += 4) {
      const T run = FN(load_run)(right + k * right_pitch + c / 4 * column_gap);
      across[c] = run.x, across[c + 1] = run.y, across[c + 2] = run.z, across[c + 3] = run.w;
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
#pragma unroll
      for (int c = 0; c < columns; ++c) sums[r * columns + c] = FN(multiply_add, S)(down[r], across[c], sums[r * columns + c]);
    }
  }
}

//: multiply_tiles_by_warp double4
INLINE void FN(multiply_tiles_by_warp)(local const S* left, local const S* right, S* sums, int rows, int columns, int depth,
                                       int left_pitch, int right_pitch, int row_gap, int column_gap) {
  // The same sums, by NVIDIA's matrix instruction. Of its 16 x 8 results a lane gets two rows and two columns, and for
  // that it gives its own two rows and one column of some other lane's, at two depths of eight. Depths 0, 1, 4 and 5 lie in
  // different banks, and so go together.
  const int across = get_local_id(0) % 4, down = get_local_id(0) / 4 % 8;
  const int own_depth = across / 2 * 4 + across % 2;
  left += own_depth * left_pitch;
  right += own_depth * right_pitch + 4 * (down / 2 - across) + down % 2;
#pragma unroll
  for (int k = 0; k < depth; k += 8) {
#pragma unroll
    for (int r = 0; r < rows; r += 2) {
      local const S* down_at = left + k * left_pitch + r / 4 * row_gap + r % 4;
      const HALF_T own = *(local const HALF_T*)down_at, deeper = *(local const HALF_T*)(down_at + 2 * left_pitch);
#pragma unroll
      for (int c = 0; c < columns; c += 2) {
        S* first = sums + r * columns + c;
        local const S* across_at = right + k * right_pitch + c / 4 * column_gap + c % 4;
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+d"(first[0]), "+d"(first[1]), "+d"(first[columns]), "+d"(first[columns + 1])
            : "d"(own.x), "d"(own.y), "d"(deeper.x), "d"(deeper.y), "d"(across_at[0]), "d"(across_at[2 * right_pitch]));
      }
    }
  }
}

//: multiply_strip
INLINE void FN(multiply_strip)(const S* left, const S* right, S* sums, int rows, int vectors, int depth, int is_first,
                               int row_step, int depth_step, int pitch) {
  // Six rows of one vector or two stay in registers.
  for (int r = 0; r < rows; r += 6) {
    T own[12];
#pragma unroll
    for (int i = 0; i < 12; ++i) own[i] = 0;
    const S* down = left + r * row_step;
    const S* across = right;
#pragma unroll 4
    for (int k = 0; k < depth; ++k, down += depth_step, across += pitch) {
#pragma unroll
      for (int i = 0; i < 12; ++i) {
        if (i % 2 < vectors) own[i] = FN(multiply_add)((T)down[i / 2 * (long)row_step], ((const T*)across)[i % 2], own[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < 12; ++i) {
      T* sum = (T*)(sums + (r + i / 2) * pitch) + i % 2;
      if (i % 2 < vectors) *sum = is_first ? own[i] : FN(multiply_add)(own[i], (T)1, *sum);
    }
  }
}

//: multiply_blocks
CALLED void FN(multiply_blocks)(S* left, S* right, S* sums, int rows, int columns, int depth, int is_first, int row_step,
                                int depth_step, int pitch) {
  // Past the ends stand zeros, since whatever was there might be slow.
  for (int k = 0; k < depth; ++k) {
    for (int r = rows; r % 6 != 0; ++r) left[r * row_step + k * depth_step] = 0;
    for (int c = columns; c % LANES != 0; ++c) right[k * pitch + c] = 0;
  }
  int c = 0;
#ifdef __AVX512F__
  // Here a vector is one register, and six are too few to hide the latency of their additions.
  for (; c + LANES < columns; c += 2 * LANES)
    FN(multiply_strip)(left, right + c, sums + c, rows, 2, depth, is_first, row_step, depth_step, pitch);
#endif
  for (; c < columns; c += LANES)
    FN(multiply_strip)(left, right + c, sums + c, rows, 1, depth, is_first, row_step, depth_step, pitch);
}
