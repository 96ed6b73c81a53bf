// Steps of blocked factorisations. T is a real number, or a complex one as a vector of two. Each function starts with the
// number of its group, a batch of matrices that it writes, their two extents, and room in local memory.
//
// Those that work in place are never inlined: a kernel's pointers are `restrict`, which would let accesses move past the
// barriers. Nor are they static: PoCL 3.1 crashes once the address of local memory has been propagated into them.

//: times
INLINE T FN(times)(T a, T b) {
#if LANES == 1
  return a * b;
#else
  return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
#endif
}

//: less_product
INLINE T FN(less_product)(T sum, T a, T b) {
#pragma OPENCL FP_CONTRACT ON
#if LANES == 1
  return sum - a * b;
#else
  return (T)(sum.x - a.x * b.x + a.y * b.y, sum.y - a.x * b.y - a.y * b.x);
#endif
}

//: conjugate
INLINE T FN(conjugate)(T a) {
#if LANES == 1
  return a;
#else
  return (T)(a.x, -a.y);
#endif
}

//: real_part
INLINE S FN(real_part)(T a) {
#if LANES == 1
  return a;
#else
  return a.x;
#endif
}

//: of_real
INLINE T FN(of_real)(S x) {
#if LANES == 1
  return x;
#else
  return (T)(x, 0);
#endif
}

//: larger_part
INLINE S FN(larger_part)(T a) {
#if LANES == 1
  return fabs(a);
#else
  return fabs(a.x) < fabs(a.y) ? fabs(a.y) : fabs(a.x);
#endif
}

//: over
INLINE T FN(over)(T a, T b) {
#if LANES == 1
  return a / b;
#else
  // Scaled, so that no square overflows.
  const S size = FN(larger_part)(b);
  b /= size;
  return FN(times)(a, FN(conjugate)(b)) / (b.x * b.x + b.y * b.y) / size;
#endif
}

//: factor_qr
__attribute__((noinline)) void FN(factor_qr)(long group, global S* all, int width, int pitch, local S* room) {
  // By columns, with Householder's reflections as LAPACK keeps them. Each column goes on with one of the triangle F, which
  // comes as zeros: Q is 1 - V F V*. No element may be much larger than 1.
  const int id = get_local_id(0), items = get_local_size(0), rows = pitch - width, lanes = max(items / 32, 1);
  global T* a = (global T*)all + group * width * pitch;
  local T* parts = (local T*)room;  // for each column, `lanes` of them
  local T* products = parts + 32 * 32;
  local T* row = products + 32;
  for (int j = 0; j < width; ++j) {
    global T* column = a + (long)j * pitch;
    for (int c = id / lanes; c < width; c += items / lanes) {
      global const T* other = a + (long)c * pitch;
      T total = 0;
      for (int first = j + 1 + id % lanes; first < rows; first += 64 * lanes) {
        T run = 0;
#pragma unroll 4
        for (int i = first; i < min(first + 64 * lanes, rows); i += lanes) run += FN(times)(FN(conjugate)(column[i]), other[i]);
        total += run;
      }
      parts[c * lanes + id % lanes] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int c = id; c < width; c += items) {
      T total = 0;
      for (int lane = 0; lane < lanes; ++lane) total += parts[c * lanes + lane];
      products[c] = total;
      row[c] = a[(long)c * pitch + j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // What is left of a column counts as zeros once its squares would lose digits.
    const T head = row[j];
    const S tail = FN(real_part)(products[j]);
    const bool reflects = !(tail < (sizeof(S) == 4 ? (S)1e-30f : (S)1e-30f * 1e-30f * 1e-30f));
    const S length = -copysign(sqrt(FN(real_part)(FN(times)(FN(conjugate)(head), head)) + tail), FN(real_part)(head));
    const T weight = reflects ? (FN(of_real)(length) - head) / length : (T)0;
    const T scale = reflects ? FN(over)(FN(of_real)(1), head - FN(of_real)(length)) : (T)0;
    for (int c = id; c < width; c += items) {
      const T product = row[c] + FN(times)(FN(conjugate)(scale), products[c]);
      parts[c] = c < j ? FN(conjugate)(product) : FN(times)(FN(conjugate)(weight), product);
      if (c >= j) a[(long)c * pitch + j] = c > j ? row[c] - parts[c] : reflects ? FN(of_real)(length) : head;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int c = id; c <= j; c += items) {
      T total = 0;
      for (int t = c; t < j; ++t) total -= FN(times)(a[(long)t * pitch + rows + c], parts[t]);
      column[rows + c] = c < j ? FN(times)(weight, total) : weight;
    }
    for (int i = j + 1 + id; i < rows; i += items) {
      const T own = column[i] = FN(times)(column[i], scale);
      for (int first = j + 1; first < width; first += 4) {
        T values[4];
        for (int q = 0; q < 4; ++q) values[q] = a[(long)min(first + q, width - 1) * pitch + i];
        for (int q = 0; q < 4; ++q) {
          if (first + q < width) a[(long)(first + q) * pitch + i] = values[q] - FN(times)(own, parts[first + q]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

//: load_rows
INLINE void FN(load_rows)(local T* block, global const T* first, long row_step, int column_step, int rows, int columns,
                          int is_triangle, int id, int items) {
  // Into 32 columns of rows of 65, with zeros after them. Of a triangle, only what is on or above the diagonal is read.
#pragma unroll 4
  for (int turn = 0; turn < (items < 256 ? rows * 32 : 1024); turn += items) {
    const int i = (turn + id) / 32, c = (turn + id) % 32;
    const T value = i < rows && c < columns && (c >= i || !is_triangle) ? first[i * row_step + c * column_step] : (T)0;
    if (i < rows) block[i * 65 + c] = value;
  }
}

//: clear_below
INLINE void FN(clear_below)(local T* block, int j, int rows, int is_hermitian, int id, int items) {
  // A step of elimination in the block's second half, and for a Hermitian matrix in its first too. That has the factors
  // of the step in its row `j`. Eight items share a row.
  const int lanes = items < 8 ? items : 8, share = 32 / lanes;
  local const T* pivot_row = block + j * 65 + id % lanes * share;
  for (int i = j + 1 + id / lanes; i < rows; i += items / lanes) {
    local T* row = block + i * 65 + id % lanes * share;
    const T factor = is_hermitian ? FN(conjugate)(block[j * 65 + i]) / FN(real_part)(block[j * 66]) : block[j * 65 + i];
    for (int first = 0; first < share; first += 4) {
      T values[8];
#pragma unroll
      for (int q = is_hermitian ? 0 : 4; q < 8; ++q)
        values[q] = FN(less_product)(row[first + q % 4 + q / 4 * 32], factor, pivot_row[first + q % 4 + q / 4 * 32]);
#pragma unroll
      for (int q = is_hermitian ? 0 : 4; q < 8; ++q) row[first + q % 4 + q / 4 * 32] = values[q];
    }
    if (items == 256) break;
  }
}

//: solve_triangle
INLINE void FN(solve_triangle)(long group, global S* all, int rows, int columns, local S* room, int items,
                               global const S* sides, global const S* triangles, int triangle_columns, int pitch,
                               int is_upper, int is_unit) {
  // By rows, 32 columns for a group. The triangle is by columns, at the start of a matrix that may be larger.
  // Taken from its far end, an upper triangle is a lower one.
  const int id = get_local_id(0), shares = (columns + 31) / 32, first = group % shares * 32;
  const long start = is_upper ? rows - 1 : 0, origin = (group / shares * rows + start) * columns + first;
  const long step = is_upper ? -1 : 1;
  local T* block = (local T*)room;
  global const T* triangle = (global const T*)triangles + (group / shares * triangle_columns + start) * pitch + start;
  FN(load_rows)(block, triangle, step * pitch, step, rows, rows, true, id, items);
  FN(load_rows)(block + 32, (global const T*)sides + origin, step * columns, 1, rows, columns - first, false, id, items);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int place = id; place < rows * 32 && !is_unit; place += items) {
    const int i = place / 32, c = place % 32;
    if (i < c && c < rows) block[i * 65 + c] = FN(over)(block[i * 65 + c], block[i * 66]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < rows; ++j) {
    FN(clear_below)(block, j, rows, false, id, items);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int place = id; place < rows * 32; place += items) {
    const int i = place / 32, c = place % 32;
    if (first + c >= columns) continue;
    const T value = block[i * 65 + 32 + c];
    ((global T*)all)[origin + i * step * columns + c] = is_unit ? value : FN(over)(value, block[i * 66]);
  }
}

//: factor_cholesky
INLINE void FN(factor_cholesky)(long group, global S* all, int rows, int columns, local S* room, int items,
                                global const S* given) {
  // The first rows of the upper factor, 32 columns for a group, of which each also eliminates in the corner. Where the
  // matrix is not positive definite, the diagonal is not positive.
  const int id = get_local_id(0), shares = (columns + 31) / 32, first = group % shares * 32;
  const long origin = group / shares * rows * columns;
  local T* block = (local T*)room;
  global const T* a = (global const T*)given + origin;
  FN(load_rows)(block, a, columns, 1, rows, rows, true, id, items);
  FN(load_rows)(block + 32, a + first, columns, 1, rows, columns - first, first == 0, id, items);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < rows; ++j) {
    FN(clear_below)(block, j, rows, true, id, items);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int place = id; place < rows * 32; place += items) {
    const int i = place / 32, c = first + place % 32;
    if (c >= columns) continue;
    const S root = sqrt(FN(real_part)(block[i * 66]));
    ((global T*)all)[origin + (long)i * columns + c] =
        c > i ? block[i * 65 + 32 + place % 32] / root : FN(of_real)(c == i ? root : 0);
  }
}
