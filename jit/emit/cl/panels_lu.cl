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
    global T* column = a + (long)j * rows;
    for (int c = 0; c < j; ++c) {
      const T factor = column[c];
      for (int i = c + 1; i < rows; ++i) column[i] = FN(less_product)(column[i], a[(long)c * rows + i], factor);
    }
    S best = 0;
    int chosen = j;
    for (int i = j; i < rows; ++i) {
      if (FN(larger_part)(column[i]) > best) best = FN(larger_part)(column[i]), chosen = i;
    }
    for (int c = 0; c < columns; ++c) FN(exchange_in_column)(a + (long)c * rows, j, chosen, c == columns - 1);
    const T pivot = column[j];
    for (int i = j + 1; i < rows; ++i) column[i] = FN(below_pivot)(column[i], pivot);
  }
}

//: key_of
INLINE uint FN(key_of)(T size, int id) {
  // An item's number follows the size's first 22 bits, which are enough to choose a pivot by.
  return max((uint)(AS_U(size) << 1 >> (BITS - 22)), (uint)(size > 0)) << 10 | (1023 - id);
}

//: move_row
INLINE void FN(move_row)(T* own, global T* row, int rows, int count, int turns, int stores) {
  // Between registers and a row of a block of `count` columns. The registers have been rotated by `turns`.
#pragma unroll
  for (int slot = 0; slot < 8; ++slot) {
    const int c = (slot + turns) % 8;
    if (!stores) own[slot] = c < count ? row[(long)c * rows] : (T)0;
    if (stores && c < count) row[(long)c * rows] = own[slot];
  }
}

//: finish_rows
CALLED void FN(finish_rows)(global T* a, int columns, int rows, int start, local const int* chosen, local T* u, int id, int items) {
  // Brings the exchanges of a block to the other columns, and makes its rows of U in the later ones.
  const int count = min(columns - 2 - start, 8);
  for (int c = id; c < columns; c += items) {
    if (start <= c && c < start + count) continue;
    global T* column = a + (long)c * rows;
    for (int k = 0; k < count; ++k) FN(exchange_in_column)(column, start + k, chosen[k], c == columns - 1);
    if (c < start || c >= columns - 2) continue;
    T own[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      own[k] = column[start + k];
#pragma unroll
      for (int t = 0; t < k; ++t) own[k] = FN(less_product)(own[k], a[(long)(start + t) * rows + start + k], own[t]);
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) column[start + k] = u[c * 8 + k] = own[k];
  }
}

//: update_later_columns
CALLED void FN(update_later_columns)(global T* a, int width, int rows, int start, local const T* u, int id, int items) {
  for (int i = start + 8 + id; i < rows && start + 8 < width; i += items) {
    T factors[8], own[8];
    FN(move_row)(factors, a + (long)start * rows + i, rows, 8, 0, false);
    for (int first = start + 8; first < width; first += 8) {
      FN(move_row)(own, a + (long)first * rows + i, rows, width - first, 0, false);
#pragma unroll
      for (int place = 0; place < 64; ++place) {
        if (first + place / 8 < width) own[place / 8] = FN(less_product)(own[place / 8], factors[place % 8], u[first * 8 + place]);
      }
      FN(move_row)(own, a + (long)first * rows + i, rows, width - first, 0, true);
    }
  }
}

//: take_step
INLINE void FN(take_step)(T* own, int row, int j, int chosen, local const T* pair, int left) {
  // For one row, whose column `j` is in the first register and goes to the last. `pair` has the pivot's row and row `j`.
  if (row == j || row == chosen) {
#pragma unroll
    for (int slot = 0; slot < 8; ++slot) own[slot] = pair[row == j ? slot : 8 + slot];
  }
  const T first = own[0], factor = row > j ? FN(below_pivot)(first, pair[0]) : (T)0;
#pragma unroll
  for (int slot = 1; slot < 8; ++slot) own[slot - 1] = slot < left ? FN(less_product)(own[slot], factor, pair[slot]) : own[slot];
  own[7] = row > j ? factor : first;
}

//: factor_lu
__attribute__((noinline)) void FN(factor_lu)(long group, global S* all, int columns, int rows, local S* room, local uint* keys, local int* places) {
  // Eight columns at a time. If each item can hold its rows of those, its steps wait for no global memory.
  enum { held = 128 / (LANES * BITS) };
  const int id = get_local_id(0), items = get_local_size(0), width = columns - 2, leaders = min(items, 32);
  global T* a = (global T*)all + group * columns * rows;
  local T* pair = (local T*)room;
  local int* choices = places + items;
  for (int start = 0; start < width; start += 8) {
    global T* block = a + (long)start * rows;
    const int count = min(width - start, 8), fits = rows - start <= held * items;
    T own[held][8];
    // A turn ends the last step, and chooses the next pivot.
    for (int turn = 0, chosen = 0; turn <= count; ++turn) {
      const int j = start + turn;
      S best = 0;
      int best_row = j;
      for (int first = start + id; first < rows; first += held * items) {
#pragma unroll
        for (int q = 0; q < held; ++q) {
          if (first + q * items < rows && (turn == 0 || !fits)) FN(move_row)(own[q], block + first + q * items, rows, count, max(turn - 1, 0), false);
        }
#pragma unroll
        for (int q = 0; q < held; ++q) {
          const int row = first + q * items;
          if (row >= rows) continue;
          if (turn > 0) FN(take_step)(own[q], row, j - 1, chosen, pair, count + 1 - turn);
          if (turn == count || !fits) FN(move_row)(own[q], block + row, rows, count, turn, true);
          if (row >= j && FN(larger_part)(own[q][0]) > best) best = FN(larger_part)(own[q][0]), best_row = row;
        }
      }
      keys[id] = FN(key_of, S)(best, id);
      places[id] = best_row;
      if (id == 0) keys[items] = 0;
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      if (id < leaders) {
        uint largest = 0;
#pragma unroll 8
        for (int other = id; other < items; other += leaders) largest = max(largest, keys[other]);
        atomic_max(keys + items, largest);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      chosen = places[1023 - keys[items] % 1024];
      if (id == 0) choices[turn] = chosen;
#pragma unroll
      for (int q = 0; q < held; ++q) {
        const int row = start + id + q * items;
        if (!fits || turn == count || (row != chosen && row != j)) continue;
#pragma unroll
        for (int slot = 0; slot < 8; ++slot) pair[row == chosen ? slot : 8 + slot] = own[q][slot];
      }
      for (int place = id; place < 16 && !fits && turn < count; place += items) {
        const int c = (place + turn) % 8;
        pair[place] = c < count ? block[(long)c * rows + (place < 8 ? chosen : j)] : (T)0;
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    FN(finish_rows)(a, columns, rows, start, choices, pair + 16, id, items);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FN(update_later_columns)(a, width, rows, start, pair + 16, id, items);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
