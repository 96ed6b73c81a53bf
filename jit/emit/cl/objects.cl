// Routines for what spreads across an array. All but the last take it flat, with a margin that keeps each neighbour at
// a fixed offset: see src/ndimage/grid.hpp. Items read what others are writing, but values only ever move towards the
// one answer, so the order of the items cannot show in it.

//: start_runs
INLINE void FN(start_runs)(long first, long end, global int* parents, global const S* values, int joins_rows) {
  // Each element points to the start of its run along the row, and the background to element 0. An item looks back no
  // further than a multiple of 32, and leaves the rest of the way to the element before that.
  long start = first;
  for (bool may_go_on = joins_rows && values[first] != 0; may_go_on && values[start - 1] == values[start];)
    may_go_on = start-- % 32 != 0;
  for (long at = first; at < end; ++at) {
    if (at > first && !(joins_rows && values[at] == values[at - 1])) start = at;
    parents[at] = values[at] != 0 ? (int)start : 0;
  }
}

//: find_root
INLINE int FN(find_root)(volatile global int* parents, int at) {
  for (int parent = parents[at]; parent != at;) {
    const int next = parents[parent];
    if (next != parent) parents[at] = next;
    at = parent;
    parent = next;
  }
  return at;
}

//: join_runs
INLINE void FN(join_runs)(long first, long end, volatile global int* parents, global const S* values,
                          global const int* offsets, int count, int joins_rows) {
  // The later root always goes under the earlier, so an object's root is its first element.
  for (int i = 0; i < count; ++i) {
    const int offset = offsets[i];
    for (int at = max((int)first, 1 - offset); at < end; ++at) {
      // Two runs need joining only where they first meet. One test, seldom true, is easiest to predict.
      const S value = values[at];
      const int met_before = joins_rows & (values[at - 1] == value) & (values[at + offset - 1] == value);
      if (((value != 0) & (values[at + offset] == value)) <= met_before) continue;
      int own = at, other = at + offset;
      for (bool is_joined = false; !is_joined;) {
        own = FN(find_root, INT)(parents, own);
        other = FN(find_root, INT)(parents, other);
        const int later = max(own, other);
        is_joined = own == other || atomic_cmpxchg(parents + later, later, min(own, other)) == later;
      }
    }
  }
}

//: point_to_roots
INLINE void FN(point_to_roots)(long first, long end, volatile global int* parents) {
  // Each step is stored at once, so the items below take ever longer strides.
  for (long at = first; at < end; ++at) {
    for (int parent = parents[at], next = parents[parent]; next != parent; next = parents[parent])
      parents[at] = parent = next;
  }
}

//: raise_flood
INLINE void FN(raise_flood)(long first, long end, volatile global ulong* keys, global const uint* heights,
                            global const int* offsets, int count, int size, int chunks, int phase, int chunk_size) {
  // A key is the level at which the flood comes to an element, and then its steps since it last rose. The largest height
  // marks an element whose key is fixed. A piece is a chunk. After the keys come three sets of flags for the chunks,
  // which take turns: those to visit now, those to visit in the next round, and those to clear.
  volatile global ulong* const now = keys + size + phase * chunks;
  volatile global ulong* const next = keys + size + (phase + 1) % 3 * chunks;
  for (long chunk = first; chunk < end; ++chunk) keys[size + (phase + 2) % 3 * (long)chunks + chunk] = 0;
  for (int way = 1; way >= -1; way -= 2) {
    for (int chunk = way > 0 ? (int)first : (int)end - 1; chunk >= first && chunk < end; chunk += way) {
      if ((now[chunk] | next[chunk]) == 0) continue;
      for (int step = 0; step < chunk_size; ++step) {
        const int at = chunk * chunk_size + (way > 0 ? step : chunk_size - 1 - step);
        if (at >= size || heights[at] == UINT_MAX) continue;
        ulong lowest = ULONG_MAX - 1;
        for (int i = 0; i < count; ++i) lowest = min(lowest, (ulong)keys[at + offsets[i]]);
        const ulong key = max(lowest + 1, (ulong)heights[at] << 32);
        if (key >= keys[at]) continue;
        keys[at] = key;
        for (int i = 0; i < count; ++i) next[(at + offsets[i]) / chunk_size] = 1;
      }
    }
  }
}

//: point_upstream
INLINE void FN(point_upstream)(long first, long end, global int* parents, global const ulong* keys,
                               global const uint* heights, global const int* offsets, int count) {
  for (int at = (int)first; at < end; ++at) {
    int parent = at;
    for (int i = 0; i < count && heights[at] != UINT_MAX; ++i) {
      if (keys[at + offsets[i]] < keys[parent]) parent = at + offsets[i];
    }
    parents[at] = parent;
  }
}

//: thin_peaks
INLINE void FN(thin_peaks)(long first, long end, volatile global uchar* states, global const int* offsets, int count) {
  // A candidate, 1, is dropped, 0, once an earlier neighbour is kept, 2; and is kept once all of those are dropped.
  for (long at = first; at < end; ++at) {
    if (states[at] != 1) continue;
    uchar strongest = 0;
    for (int i = 0; i < count && strongest < 2; ++i) strongest = max(strongest, (uchar)states[at + offsets[i]]);
    states[at] = 2 - strongest;
  }
}

//: try_nearest
INLINE void FN(try_nearest)(T* best, INT* nearest, T square, int at, int x, S spacing) {
  const S distance = (S)(x - at) * spacing;
  const T cost = distance * distance + square;
  *nearest = cost < *best ? (INT)at : *nearest;
  *best = cost < *best ? cost : *best;
}

//: nearest_along
INLINE void FN(nearest_along)(long first, long end, global int* result, global const S* squares, int length, long inner,
                              int step, int coarser, long spacing_bits) {
  // For every `step`th x of a line, the place that minimises its square plus its squared distance from x. That place
  // never moves back as x grows, so it lies between those that the last round found for every `coarser`th x.
  // A piece is one x, for a vector along the inner axis.
  const S spacing = FN(value_of_bits, S)(spacing_bits), per_spacing = 1 / spacing;
  const long vectors = (inner - 1) / LANES + 1, samples = (length - 1) / step + 1;
  long vector = first % vectors, sample = first / vectors % samples, outer = first / vectors / samples;
  for (long piece = first; piece < end; ++piece) {
    const int x = (int)sample * step, left = x & -coarser;
    const long line = outer * length * inner + vector * LANES, lanes = inner - vector * LANES;
    if (++vector == vectors) vector = 0, ++sample;
    if (sample == samples) sample = 0, ++outer;
    const bool is_first_round = coarser == 0;
    if (x == left && !is_first_round) continue;

    global const S* own = squares + line;
    T best = FN(load_some)(own + x * inner, lanes);
    INT nearest = (INT)x;
    int low = is_first_round ? 0 : length, high = is_first_round || coarser >= length - left ? length - 1 : 0;
    for (int lane = 0; lane < LANES && lane < lanes && !is_first_round; ++lane) {
      low = min(low, result[line + left * inner + lane]);
      if (high < length - 1) high = max(high, result[line + (left + coarser) * inner + lane]);
    }
    FN(try_nearest)(&best, &nearest, FN(load_some)(own + low * inner, lanes), low, x, spacing);
    FN(try_nearest)(&best, &nearest, FN(load_some)(own + high * inner, lanes), high, x, spacing);
    const T bounds = best;
    S worst = 0;
    for (int lane = 0; lane < LANES && lane < lanes; ++lane) worst = max(worst, ((const S*)&bounds)[lane]);
    const int reach = (int)min(sqrt(worst) * per_spacing + 1, 0x1p30f);
#pragma unroll 4
    for (int at = max(low + 1, x - reach + 1), stop = x + min(high - x, reach); at < stop; ++at)
      FN(try_nearest)(&best, &nearest, FN(load_some)(own + at * inner, lanes), at, x, spacing);
    FN(store_some, INT)(result + line + x * inner, nearest, lanes);
  }
}
