// Routines for filters whose windows are too large to write out. See src/ndimage.

//: load_some
INLINE T FN(load_some)(global const S* from, long count) {
  typedef T __attribute__((aligned(sizeof(S)))) Unaligned;
  if (LANES == 1 || count >= LANES) return *(global const Unaligned*)from;
  T some = (T)0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (int lane = 0; lane < count; ++lane) ((S*)&some)[lane] = from[lane];
  return some;
}

//: store_some
INLINE void FN(store_some)(global S* to, T value, long count) {
  typedef T __attribute__((aligned(sizeof(S)))) Unaligned;
  if (LANES == 1 || count >= LANES) {
    *(global Unaligned*)to = value;
    return;
  }
  const T some = value;
#pragma clang loop unroll(disable) vectorize(disable)
  for (int lane = 0; lane < count; ++lane) to[lane] = ((const S*)&some)[lane];
}

//: value_of_bits
INLINE S FN(value_of_bits)(long bits) {
  const union { long bits; S value; } both = {bits};
  return both.value;
}

//: combine
INLINE T FN(combine)(T a, T b, int combiner) {
  // Numbered as in `Combiner`.
  return combiner == 0 ? (T)(a + b) : combiner == 2 ? FN(smaller)(a, b) : FN(larger)(a, b);
}

//: fold_coordinate
CALLED long FN(fold_coordinate)(long at, long length, int border) {
  // Numbered as in `Border`, of which the first, a constant, has no coordinate.
  if (border == 0) return -1;
  if (border == 1 || length == 1) return at < 0 ? 0 : length - 1;
  const long period = border == 2 ? 2 * length - 2 : border == 3 ? 2 * length : length;
  const long turned = at % period + (at % period < 0 ? period : 0);
  return turned < length ? turned : period - turned - (border == 3);
}

//: slide_along
INLINE void FN(slide_along)(long first, long end, global S* out, global const S* in, long length, long inner, long size,
                            long before, int border, long outside, long identity, int combiner, int vectors) {
  // Van Herk's method. The axis is cut into blocks of the window's size, so a window is the end of one block and the
  // start of the next. A piece is a block, for some vectors along the inner axis. Its steps go back through the block,
  // and then on through the next.
  const long strips = (inner - 1) / (vectors * LANES) + 1, blocks = (length - 1) / size + 1;
  const T constant_value = (T)FN(value_of_bits, S)(outside), nothing = (T)FN(value_of_bits, S)(identity);
  for (long piece = first; piece < end; ++piece) {
    const long column = piece % strips * (vectors * LANES), start = piece / strips % blocks * size;
    const long line = piece / strips / blocks * length * inner + column;
    const int width = (int)min(inner - column, (long)(vectors * LANES));
    const long results = min(size, length - start);
    T running[16];
#pragma unroll
    for (int forwards = 0; forwards < 2; ++forwards) {
      for (int i = 0; i < vectors; ++i) running[i] = nothing;
      for (long result = forwards ? 1 : size - 1; forwards ? result < results : result >= 0; result += forwards ? 1 : -1) {
        long at = start - before + result + (forwards ? size - 1 : 0);
        if (at < 0 || at >= length) at = FN(fold_coordinate, S)(at, length, border);
        global const S* from = in + line + max(at, 0L) * inner;
        // A result past the end lands on the last, which is written after it.
        global S* to = out + line + (start + min(result, results - 1)) * inner;
        // As a do loop with this pragma, it crashes rusticl 25.
#pragma nounroll
        for (int i = 0; i == 0 || (vectors > 1 && i * LANES < width); ++i) {
          const T loaded = FN(load_some)(from + i * LANES, width - i * LANES);
          T value = running[i] = FN(combine)(running[i], at < 0 ? constant_value : loaded, combiner);
          if (forwards) value = FN(combine)(FN(load_some)(to + i * LANES, width - i * LANES), value, combiner);
          FN(store_some)(to + i * LANES, value, width - i * LANES);
        }
      }
    }
  }
}

//: combine_taps
INLINE T FN(combine_taps)(global const S* window, global const long* offsets, int taps, int combiner) {
  T result = FN(load_some)(window + offsets[0], LANES);
  for (int tap = 1; tap < taps; ++tap)
    result = FN(combine)(result, FN(load_some)(window + offsets[tap], LANES), combiner);
  return result;
}

//: turn_order
INLINE U FN(turn_order)(U bits, bool to_key) {
  // Between a value's bits and its key, an unsigned number in the same order.
  const U sign = (U)((S)-1 < 0 ? 1UL << (BITS - 1) : 0);
  if ((S)0.5f == 0) return bits ^ sign;
  return (to_key ? bits >= sign : bits < sign) ? (U)~bits : (U)(bits ^ sign);
}

//: select_tap
INLINE T FN(select_tap)(global const S* window, global const long* offsets, int taps, int rank) {
  // Finds the key a bit at a time, by counting the taps below each guess. Counters are as narrow as the values.
  const T least = FN(combine_taps)(window, offsets, taps, 2), largest = FN(combine_taps)(window, offsets, taps, 3);
  const U low = FN(turn_order)(AS_U(least), true), high = FN(turn_order)(AS_U(largest), true);
  const int most_counted = BITS == 8 ? 255 : 65535;
  U key = (U)0;
  for (int bit = BITS - 1; bit >= 0; --bit) {
    const U guess = key | (U)(1UL << bit);
    INT below = (INT)taps;
    if (FN(any_lane, I)(guess > low && guess <= high)) {
      const T level = AS_T(FN(turn_order)(guess, false));
      for (int tap = 0; tap < taps;) {
        U count = (U)0;
#pragma unroll 4
        for (const int stop = min(taps, tap + most_counted); tap < stop; ++tap)
          count += FN(load_some)(window + offsets[tap], LANES) >= level ? (U)1 : (U)0;
        below -= TO_INT(count);
      }
    }
    key = guess <= low || (guess <= high && TO_I(below <= rank) != (I)0) ? guess : key;
  }
  return least != least ? least : AS_T(FN(turn_order)(key, false));
}

//: start_of_row
INLINE long FN(start_of_row)(long row, global const long* table, int taps, int axes) {
  // See `TapTable`.
  long start = 0;
  for (int axis = 0; axis < axes; row /= table[taps + 2 * axis++])
    start += row % table[taps + 2 * axis] * table[taps + 2 * axis + 1];
  return start;
}

//: rank_in_windows
INLINE void FN(rank_in_windows)(long first, long end, global S* out, global const S* wide, global const long* table,
                                int taps, int axes, long width, int rank, int combiner) {
  // A piece is a vector of a row. A combiner of 0 asks for the rank, and any other for that extreme.
  const long vectors = (width - 1) / LANES + 1;
  for (long piece = first; piece < end; ++piece) {
    const long row = piece / vectors, x = min(piece % vectors * LANES, width - LANES);
    global const S* window = wide + FN(start_of_row, S)(row, table, taps, axes) + x;
    const T result = combiner == 0 ? FN(select_tap)(window, table, taps, rank)
                                   : FN(combine_taps)(window, table, taps, combiner);
    FN(store_some)(out + row * width + x, result, LANES);
  }
}

//: weigh_windows
INLINE void FN(weigh_windows)(long first, long end, global S* out, global const S* wide, global const S* weights,
                              global const long* table, int taps, int axes, long width, long gap, int base,
                              int skips_zeros, int power) {
  // With a power of 1 or 2, each tap is first measured from the tap `base`, and raised to that. A piece is four vectors
  // of a row, `gap` apart. Terms are added in runs, which keeps a long sum precise.
  const long per_gap = (gap - 1) / LANES + 1, per_row = ((width - 1) / (4 * gap) + 1) * per_gap;
  for (long piece = first; piece < end; ++piece) {
    const long row = piece / per_row, place = piece % per_row / per_gap * 4 * gap + piece % per_gap * LANES;
    global const S* line = wide + FN(start_of_row, S)(row, table, taps, axes);
    long x[4];
    T levels[4], totals[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      x[i] = min(place + i * gap, width - LANES);
      levels[i] = power > 0 ? FN(load_some)(line + table[base] + x[i], LANES) : (T)0;
      totals[i] = (T)0;
    }
    for (int tap = 0; tap < taps;) {
      T sums[4] = {(T)0, (T)0, (T)0, (T)0};
      for (const int stop = min(taps, tap + 64); tap < stop; ++tap) {
        if (skips_zeros && weights[tap] == 0) continue;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const T value = FN(load_some)(line + table[tap] + x[i], LANES) - levels[i];
          sums[i] += (power == 2 ? value * value : value) * weights[tap];
        }
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) totals[i] += sums[i];
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (place + i * gap < width) FN(store_some)(out + row * width + x[i], totals[i], LANES);
    }
  }
}

//: bilateral
INLINE void FN(bilateral)(long first, long end, global S* out, global const S* wide, long height, long width,
                          int radius, long space_bits, long colour_bits, int channels) {
  // Channels come first in both arrays, and four are summed at a time. A piece is a vector of a row.
  const S per_space = FN(value_of_bits, S)(space_bits), per_colour = FN(value_of_bits, S)(colour_bits);
  const long vectors = (width - 1) / LANES + 1, pitch = width + 2 * radius, plane = (height + 2 * radius) * pitch;
  for (long piece = first; piece < end; ++piece) {
    const long y = piece / vectors, x = min(piece % vectors * LANES, width - LANES);
    global const S* centre = wide + (y + radius) * pitch + x + radius;
    for (int some = 0; some < channels; some += 4) {
      T sums[4] = {(T)0, (T)0, (T)0, (T)0}, total = (T)0;
      for (int down = -radius; down <= radius; ++down) {
        for (int across = -radius; across <= radius; ++across) {
          global const S* tap = centre + down * pitch + across;
          T unlike = (T)0;
          for (int channel = 0; channel < channels; ++channel) {
            const T difference =
                FN(load_some)(tap + channel * plane, LANES) - FN(load_some)(centre + channel * plane, LANES);
            unlike += difference * difference;
          }
          const T weight = FN(exp)(-(S)(down * down + across * across) * per_space - unlike * per_colour);
          total += weight;
          for (int i = 0; i < 4 && some + i < channels; ++i)
            sums[i] += weight * FN(load_some)(tap + (some + i) * plane, LANES);
        }
      }
      for (int i = 0; i < 4 && some + i < channels; ++i)
        FN(store_some)(out + ((some + i) * height + y) * width + x, sums[i] / total, LANES);
    }
  }
}

//: clip_histograms
INLINE void FN(clip_histograms)(long first, long end, global S* histograms, int bins, S limit) {
  // Cuts each count down to the limit, and shares out the excess as scikit-image does. A piece is a histogram.
  for (global S* counts = histograms + first * bins; counts != histograms + end * bins; counts += bins) {
    S excess = 0;
    for (int bin = 0; bin < bins; ++bin) excess += max(counts[bin] - limit, (S)0);
    const S each = excess / bins;
    int unfilled = 0;
    for (int bin = 0; bin < bins; ++bin) {
      const S count = min(counts[bin], limit), raised = count + 2 * each < limit ? count + each : limit;
      excess -= raised - count;
      unfilled += raised < limit;
      counts[bin] = raised;
    }
    for (int start = 0; excess > 0 && unfilled > 0; start = (start + 1) % bins) {
      const int step = max((int)(unfilled / excess), 1);
      for (int bin = start; bin < bins; bin += step) {
        if (counts[bin] == limit) continue;
        --excess;
        unfilled -= ++counts[bin] == limit;
      }
    }
  }
}
