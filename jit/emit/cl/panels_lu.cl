// LU factorisations of panels, by columns and with partial pivoting: see panels.cl. The last column but one only has its
// rows exchanged, and the first element of the last changes its sign at each exchange.

//: below_pivot
INLINE T FN(below_pivot)(T a, T pivot) {
  return FN(larger_part)(pivot) == 0 ? a : FN(over)(a, pivot);
}

//: exchange_in_column
INLINE void FN(exchange_in_column)(global T* column, int j, int chosen, int is_sign) {
  const T upper = column[is_sign ? 0 : j], lower = column[chosen];
  column[is_sign ? 0 : j] = !is_sign ? lower : chosen == j ? upper : -upper;
  if (!is_sign) column[chosen] = upper;
}

//: factor_lu_alone
INLINE void FN(factor_lu_alone)(long group, global S* all, int columns, int rows) {
  global T* a = (global T*)all + group * columns * rows;
  for (int j = 0; j < columns - 2; ++j) {
    global T* column = a + j * rows;
    for (int c = 0; c < j; ++c) {
      const T factor = column[c];
      for (int i = c + 1; i < rows; ++i) column[i] = FN(less_product)(column[i], a[c * rows + i], factor);
    }
    S best = 0;
    int chosen = j;
    for (int i = j; i < rows; ++i) {
      if (FN(larger_part)(column[i]) > best) best = FN(larger_part)(column[i]), chosen = i;
    }
    for (int c = 0; c < columns; ++c) FN(exchange_in_column)(a + c * rows, j, chosen, c == columns - 1);
    const T pivot = column[j];
    for (int i = j + 1; i < rows; ++i) column[i] = FN(below_pivot)(column[i], pivot);
  }
}

//: choose_pivot
INLINE int FN(choose_pivot)(T size, int row, local uint* keys, local int* places, int id, int items) {
  // Of the rows that the items offer. An item's number follows the first 22 bits of its size, which are enough to go by.
  keys[id] = max((uint)(AS_U(size) << 1 >> (BITS - 22)), (uint)(size > 0)) << 10 | (1023 - id);
  places[id] = row;
  if (id == 0) keys[items] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (id * 8 < items) {
    uint largest = 0;
#pragma unroll
    for (int i = 0; i < 8; ++i) largest = max(largest, keys[(id * 8 + i) & (items - 1)]);
    atomic_max(keys + items, largest);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return places[1023 - keys[items] % 1024];
}

//: move_row
INLINE void FN(move_row)(T* own, global T* row, int rows, int count, int stores) {
  // Between registers and a row of up to eight columns.
#pragma unroll
  for (int c = 0; c < 8; ++c, row += rows) {
    if (!stores) own[c] = c < count ? *row : (T)0;
    if (stores && c < count) *row = own[c];
  }
}

//: finish_rows
CALLED void FN(finish_rows)(global T* a, int columns, int rows, int start, local const int* chosen, local T* u, int id, int items) {
  // Brings the exchanges of a block to the other columns, and makes its rows of U in the later ones.
  const int count = min(columns - 2 - start, 8);
  for (int c = id; c < columns; c += items) {
    if (start <= c && c < start + count) continue;
    global T* column = a + c * rows;
    for (int k = 0; k < count; ++k) FN(exchange_in_column)(column, start + k, chosen[k], c == columns - 1);
    if (c < start || c >= columns - 2) continue;
    T own[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      own[k] = column[start + k];
#pragma unroll
      for (int t = 0; t < k; ++t) own[k] = FN(less_product)(own[k], a[(start + t) * rows + start + k], own[t]);
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) column[start + k] = u[c * 8 + k] = own[k];
  }
}

//: update_later_columns
CALLED void FN(update_later_columns)(global T* a, int width, int rows, int start, local const T* u, int id, int items) {
  for (int i = start + 8 + id; i < rows && start + 8 < width; i += items) {
    T factors[8], own[8];
    FN(move_row)(factors, a + start * rows + i, rows, 8, false);
#pragma unroll 1
    for (int first = start + 8; first < width; first += 8) {
      FN(move_row)(own, a + first * rows + i, rows, width - first, false);
#pragma unroll
      for (int c = 0; c < 8; ++c) {
        if (first + c >= width) break;
#pragma unroll
        for (int k = 0; k < 8; ++k) own[c] = FN(less_product)(own[c], factors[k], u[(first + c) * 8 + k]);
      }
      FN(move_row)(own, a + first * rows + i, rows, width - first, true);
    }
  }
}

//: factor_lu
__attribute__((noinline)) void FN(factor_lu)(long group, global S* all, int columns, int rows, local S* room,
                                             local uint* keys, local int* places) {
  // Eight columns at a time, of which each item holds 128 bytes. So the steps wait for no global memory.
  enum { held = 128 / (LANES * BITS) };
  const int id = get_local_id(0), items = get_local_size(0), width = columns - 2;
  global T* a = (global T*)all + group * columns * rows;
  local T* pivot_row = (local T*)room;
  local T* displaced = pivot_row + 8;
  local T* to_come = displaced + 8;  // the pivot's row, with zeros for the finished columns
  for (int start = 0; start < width; start += 8) {
    const int count = min(width - start, 8), first = start + id;
    T own[held][8];
#pragma unroll
    for (int q = 0; q < held; ++q)
      FN(move_row)(own[q], a + start * rows + first + q * items, rows, first + q * items < rows ? count : 0, false);
    // The registers rotate, so that a step's column is in the first. Past the last column there are only zeros.
    for (int turn = 0; turn < 8; ++turn) {
      const int j = start + turn;
      S best = 0;
      int chosen = j;
#pragma unroll
      for (int q = 0; q < held; ++q) {
        if (first + q * items >= j && FN(larger_part)(own[q][0]) > best)
          best = FN(larger_part)(own[q][0]), chosen = first + q * items;
      }
      chosen = FN(choose_pivot, S)(best, chosen, keys, places, id, items);
      if (id == 0) places[items + turn] = chosen;
#pragma unroll
      for (int q = 0; q < held; ++q) {
        const int row = first + q * items;
        if (row != chosen && row != j) continue;
#pragma unroll
        for (int c = 0; c < 8; ++c) {
          (row == chosen ? pivot_row : displaced)[c] = own[q][c];
          if (row == chosen) to_come[c] = c < 8 - turn ? own[q][c] : (T)0;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
      for (int q = 0; q < held; ++q) {
        const int row = first + q * items;
        if (row >= rows) break;
        if (row == chosen || row == j) {
#pragma unroll
          for (int c = 0; c < 8; ++c) own[q][c] = (row == j ? pivot_row : displaced)[c];
        }
        const T factor = row > j ? FN(below_pivot)(own[q][0], to_come[0]) : (T)0, last = row > j ? factor : own[q][0];
#pragma unroll
        for (int c = 1; c < 8; ++c) own[q][c - 1] = FN(less_product)(own[q][c], factor, to_come[c]);
        own[q][7] = last;
      }
    }
#pragma unroll
    for (int q = 0; q < held; ++q)
      FN(move_row)(own[q], a + start * rows + first + q * items, rows, first + q * items < rows ? count : 0, true);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FN(finish_rows)(a, columns, rows, start, places + items, to_come + 8, id, items);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FN(update_later_columns)(a, width, rows, start, to_come + 8, id, items);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

//: factor_tall_lu
__attribute__((noinline)) void FN(factor_tall_lu)(long group, global S* all, int columns, int rows, local S* room,
                                                  local uint* keys, local int* places) {
  // The same, for more rows than the items can hold.
  const int id = get_local_id(0), items = get_local_size(0), width = columns - 2;
  global T* a = (global T*)all + group * columns * rows;
  for (int start = 0; start < width; start += 8) {
    const int end = min(start + 8, width);
    for (int j = start; j < end; ++j) {
      global T* column = a + j * rows;
      S best = 0;
      int chosen = j;
      for (int i = j + id; i < rows; i += items) {
        if (FN(larger_part)(column[i]) > best) best = FN(larger_part)(column[i]), chosen = i;
      }
      chosen = FN(choose_pivot, S)(best, chosen, keys, places, id, items);
      if (id == 0) places[items + j - start] = chosen;
      for (int c = start + id; c < end; c += items) FN(exchange_in_column)(a + c * rows, j, chosen, false);
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      // An item keeps these rows for the next search.
      T pivot_row[8], own[8];
      FN(move_row)(pivot_row, column + j, rows, end - j, false);
      for (int i = j + 1 + id; i < rows; i += items) {
        FN(move_row)(own, column + i, rows, end - j, false);
        own[0] = FN(below_pivot)(own[0], pivot_row[0]);
#pragma unroll
        for (int c = 1; c < 8; ++c) own[c] = FN(less_product)(own[c], own[0], pivot_row[c]);
        FN(move_row)(own, column + i, rows, end - j, true);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FN(finish_rows)(a, columns, rows, start, places + items, (local T*)room, id, items);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FN(update_later_columns)(a, width, rows, start, (local T*)room, id, items);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
