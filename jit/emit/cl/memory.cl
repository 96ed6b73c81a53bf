// Moving data on a CPU. The hints are Clang's, and other compilers do without them.

//: store_past_caches
INLINE void FN(store_past_caches)(global S* to, T value) {
#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store)
  if ((size_t)to % sizeof(T) == 0) {
    __builtin_nontemporal_store(value, (global T*)to);
    return;
  }
#endif
#endif
  typedef T __attribute__((aligned(sizeof(S)))) Unaligned;
  *(global Unaligned*)to = value;
}

//: finish_stores
INLINE void FN(finish_stores)(void) {
  // Stores past the caches are weakly ordered, and another core reads them next.
#ifdef __has_builtin
#if __has_builtin(__builtin_ia32_sfence)
  __builtin_ia32_sfence();
#endif
#endif
}

//: fetch_early
INLINE void FN(fetch_early)(global const S* from) {
#ifdef __has_builtin
#if __has_builtin(__builtin_prefetch) && (defined(__x86_64__) || defined(__aarch64__))
  __builtin_prefetch(from, 0, 2);
#endif
#endif
}

//: transpose_block
INLINE void FN(transpose_block)(global const S* from, long from_pitch, S* to, int to_pitch, int rows, int columns) {
  // to[column][row] = from[row][column], LANES by LANES in registers.
  typedef T __attribute__((aligned(sizeof(S)))) Unaligned;
  const int whole_rows = rows / LANES * LANES, whole_columns = columns / LANES * LANES;
  for (int row = 0; row < whole_rows; row += LANES) {
    for (int column = 0; column < whole_columns; column += LANES) {
      T v[LANES];
#pragma unroll
      for (int i = 0; i < LANES; ++i) v[i] = *(global const Unaligned*)(from + (row + i) * from_pitch + column);
      if (column % (64 / sizeof(S)) == 0 && row + 2 * LANES <= rows) {
#pragma unroll
        for (int i = LANES; i < 2 * LANES; ++i) FN(fetch_early, S)(from + (row + i) * from_pitch + column);
      }
      // Splitting even lanes from odd ones, once for each bit of a lane's number, transposes the vectors.
#pragma unroll
      for (int round = 1; round < LANES; round *= 2) {
        T w[LANES];
#pragma unroll
        for (int i = 0; i < LANES / 2; ++i) {
          w[i] = (T)(v[2 * i].even, v[2 * i + 1].even);
          w[i + LANES / 2] = (T)(v[2 * i].odd, v[2 * i + 1].odd);
        }
#pragma unroll
        for (int i = 0; i < LANES; ++i) v[i] = w[i];
      }
#pragma unroll
      for (int i = 0; i < LANES; ++i) *(Unaligned*)(to + (column + i) * to_pitch + row) = v[i];
    }
  }
  for (int row = 0; row < rows; ++row) {
    for (int column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
      to[column * to_pitch + row] = from[row * from_pitch + column];
    }
  }
}
