// Sorting. S is unsigned, and holds the bits of any type of its size. Three constants follow the arguments of each
// function: the sign bit if there is one, the bits of infinity if there are any, and whether positions are wanted.

//: to_key
INLINE T FN(to_key)(T bits, T sign, T infinity, int positions) {
  // An unsigned number that is ordered as NumPy orders the value.
  if (infinity == 0) return bits ^ sign;
  // Positions must be stable among equal values, so both zeros get one key, and all NaNs another.
  const T size = bits & ~sign;
  if (positions) bits = size == 0 ? 0 : size > infinity ? infinity + 1 : bits;
  // Minus infinity moves to 0, which turns the NaNs below it round to the top.
  return (bits ^ (AS_T((I)(AS_I(bits) >> (BITS - 1))) | sign)) - (T)~(sign | infinity);
}

//: from_key
INLINE T FN(from_key)(T key, T sign, T infinity) {
  if (infinity == 0) return key ^ sign;
  key += (T)~(sign | infinity);
  return key ^ (AS_T((I)~(AS_I(key) >> (BITS - 1))) | sign);
}

//: sort_runs
INLINE void FN(sort_runs)(local S* key_lanes, local ushort* place_lanes, int count, int width, int items, int positions) {
  // A bitonic network, which sorts each lane of every `width` vectors by itself.
  typedef T __attribute__((aligned(sizeof(S)))) Keys;
  typedef SHORT __attribute__((aligned(2))) Places;
  local Keys* keys = (local Keys*)key_lanes;
  local Places* places = (local Places*)place_lanes;
  for (int run = 2; run <= width; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      if (items > 1) barrier(CLK_LOCAL_MEM_FENCE);
      // A merge starts by comparing each run with its mirror image, so every run is ascending.
      const int flip = gap == run / 2 ? run - 1 : gap;
      for (int pair = get_local_id(0); pair < count / 2; pair += items) {
        const int low = 2 * pair - (pair & (gap - 1)), high = low ^ flip;
        const T a = keys[low], b = keys[high];
        keys[low] = a < b ? a : b;
        keys[high] = a < b ? b : a;
        if (positions) {
          const SHORT p = places[low], q = places[high];
          const SHORT swaps = TO_SHORT(a > b) | (TO_SHORT(a == b) & TO_SHORT(p > q));
          places[low] = swaps ? q : p;
          places[high] = swaps ? p : q;
        }
      }
    }
  }
  if (items > 1) barrier(CLK_LOCAL_MEM_FENCE);
}

//: slot_of
INLINE int FN(slot_of)(uint row, int column, int width) { return (row / LANES * width + column) * LANES + row % LANES; }

//: sort_short_rows
INLINE void FN(sort_short_rows)(global const S* from, global void* to, local S* keys, local ushort* places, int bundles,
                                int items, long rows, int length, int width_bits, S sign, S infinity, int positions) {
  // A bundle is a row for each lane. Rows are padded to a power of two with the largest key.
  const int id = get_local_id(0), width = 1 << width_bits;
  const long first_row = (long)get_group_id(0) * bundles * LANES;
  const int own_rows = min(rows - first_row, (long)bundles * LANES), count = (own_rows + LANES - 1) / LANES * width;
  for (int i = id; i < count * LANES; i += items) {
    const int row = i >> width_bits, column = i & (width - 1), slot = FN(slot_of)(row, column, width);
    const long place = first_row * length + (row * length + column);
    keys[slot] = row < own_rows && column < length ? FN(to_key, S)(from[place], sign, infinity, positions) : (S)~(S)0;
    if (positions) places[slot] = column;
  }
  FN(sort_runs)(keys, places, count, width, items, positions);
  for (int i = id; i < own_rows * width; i += items) {
    const int row = i >> width_bits, column = i & (width - 1), slot = FN(slot_of)(row, column, width);
    const long place = first_row * length + (row * length + column);
    if (column < length && positions) ((global uint*)to)[place] = places[slot];
    if (column < length && !positions) ((global S*)to)[place] = FN(from_key, S)(keys[slot], sign, infinity);
  }
}

//: block_of_group
struct FN(block_of_group) {
  size_t row_start;   // among all keys
  uint begin, end;    // within the row
  size_t row_counts;  // where the row's counts start. They lie by digit, and then by block
  uint number, blocks;
};

INLINE struct FN(block_of_group) FN(block_of_group)(uint length, uint blocks, uint block_length) {
  const size_t row = get_group_id(0) / blocks;
  const uint number = get_group_id(0) % blocks, begin = number * block_length;
  const struct FN(block_of_group) block = {row * length, begin, begin + min(block_length, length - begin), row * blocks * 256, number, blocks};
  return block;
}

//: first_place
INLINE uint FN(first_place)(struct FN(block_of_group) block, global const uint* ends, uint digit) {
  const uint slot = digit * block.blocks + block.number;
  return slot == 0 ? 0 : ends[block.row_counts + slot - 1];
}

//: count_digits
INLINE void FN(count_digits)(uint length, uint blocks, uint block_length,
                             int shift, global const T* keys, global uint* counts, local uint* own, int copies,
                             int each, int items, T sign, T infinity, int positions) {
  const struct FN(block_of_group) block = FN(block_of_group)(length, blocks, block_length);
  const uint id = get_local_id(0);
  keys += block.row_start;
  for (int i = id; i < 256 * copies; i += items) own[i] = 0;
  if (items > 1) barrier(CLK_LOCAL_MEM_FENCE);
  for (uint first = block.begin + id; first < block.end; first += each * items) {
    T batch[24];
#pragma unroll
    for (int k = 0; k < each; ++k) batch[k] = keys[min(first + k * items, block.end - 1)];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const uint digit = FN(to_key)(batch[k], sign, infinity, positions) >> shift & 255;
      const uint exists = first + k * items < block.end;
      if (items > 1 && exists) atomic_inc(&own[digit * copies + id % copies]);
      if (items == 1) own[digit * copies + k % copies] += exists;
    }
  }
  if (items > 1) barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = id; digit < 256; digit += items) {
    uint total = 0;
    for (int copy = 0; copy < copies; ++copy) total += own[digit * copies + (copy + digit) % copies];
    counts[block.row_counts + digit * block.blocks + block.number] = total;
  }
}

//: move_in_order
INLINE void FN(move_in_order)(uint length, uint blocks, uint block_length,
                              int shift, global const uint* ends, global const T* from, global T* to,
                              global const uint* from_positions, global uint* to_positions, T sign, T infinity, int positions) {
  const struct FN(block_of_group) block = FN(block_of_group)(length, blocks, block_length);
  uint next[256];
  for (uint digit = 0; digit < 256; ++digit) next[digit] = FN(first_place)(block, ends, digit);
  for (uint i = block.begin; i < block.end; ++i) {
    const T bits = from[block.row_start + i];
    const size_t place = block.row_start + next[FN(to_key)(bits, sign, infinity, positions) >> shift & 255]++;
    to[place] = bits;
    if (positions) to_positions[place] = shift == 0 ? i : from_positions[block.row_start + i];
  }
}

// A warp is 32 neighbouring items. Where the device does not run them as one, the whole group waits in its place.

//: meet_warp
INLINE void FN(meet_warp)(void) { barrier(CLK_LOCAL_MEM_FENCE); }

//: meet_warp ptx
INLINE void FN(meet_warp)(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }

//: same_digit
INLINE uint FN(same_digit)(uint digit, local uint* board) {
  // A bit for each item of the warp that has this digit.
  const uint id = get_local_id(0);
  ((local uchar*)board)[id] = digit;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint peers = 0;
  for (int word = 0; word < 8; ++word) {
    // Four digits at once: the top bit of each byte that is equal, and then those four bits side by side.
    const uint differs = board[id / 32 * 8 + word] ^ digit * 0x01010101u;
    const uint equal = ~((differs & 0x7f7f7f7fu) + 0x7f7f7f7fu | differs) & 0x80808080u;
    peers |= equal * 0x00204081u >> 28 << 4 * word;
  }
  return peers;
}

//: same_digit ptx
INLINE uint FN(same_digit)(uint digit, local uint* board) {
  uint peers = ~0u;
#pragma unroll
  for (int bit = 0; bit < 8; ++bit) {
    uint alike;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
        : "=r"(alike) : "r"(digit & 1u << bit));
    peers &= alike;
  }
  return peers;
}

//: sum_through_lane
INLINE uint FN(sum_through_lane)(uint value, local uint* board) {
  const uint id = get_local_id(0);
  board[id] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint other = id & ~31u; other < id; ++other) value += board[other];
  return value;
}

//: sum_through_lane ptx
INLINE uint FN(sum_through_lane)(uint value, local uint* board) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    asm volatile("{ .reg .u32 other; .reg .pred exists; shfl.sync.up.b32 other|exists, %0, %1, 0, -1; @exists add.u32 %0, %0, other; }"
                 : "+r"(value) : "r"(distance));
  }
  return value;
}

//: rank_in_warp
INLINE uint FN(rank_in_warp)(uint digit, local ushort* counts, local uint* board) {
  // How many keys with this digit the warp has met before this one.
  const uint peers = FN(same_digit)(digit, board), earlier = popcount(peers & ((1u << get_local_id(0) % 32) - 1));
  const uint before = counts[digit];
  FN(meet_warp)();
  if (earlier == 0) counts[digit] = before + popcount(peers);
  FN(meet_warp)();
  return before + earlier;
}

//: move_tile
INLINE void FN(move_tile)(uint length, uint blocks, uint block_length,
                          int shift, global const uint* ends, global const T* from, global T* to,
                           global const uint* from_positions, global uint* to_positions, int each, local T* tile,
                           local uint* tile_positions, local ushort* counts, local uint* words, T sign, T infinity, int positions) {
  const struct FN(block_of_group) block = FN(block_of_group)(length, blocks, block_length);
  // The block is put in order in local memory first, so that neighbouring items then store neighbouring keys.
  local uint *moves = words, *board = words + 256, *warp_totals = words + 512;
  const uint id = get_local_id(0), warp = id / 32, own = warp * 32 * each + id % 32;
  local ushort* warp_counts = counts + 256 * warp;
  from += block.row_start;
  to += block.row_start;
  const uint first = block.begin, next = FN(first_place)(block, ends, id);
  // What lies past the end gets the largest key, and so stays last.
  const uint size = block.end - first;
  T keys[24];
  uint ranks[24];
#pragma unroll
  for (int k = 0; k < each; ++k) keys[k] = from[first + min(own + 32 * k, size - 1)];
#pragma unroll
  for (int k = 0; k < 8; ++k) warp_counts[32 * k + id % 32] = 0;
  FN(meet_warp)();
#pragma unroll
  for (int k = 0; k < each; ++k) {
    keys[k] = own + 32 * k < size ? FN(to_key)(keys[k], sign, infinity, positions) : (T)~(T)0;
    ranks[k] = FN(rank_in_warp)(keys[k] >> shift & 255, warp_counts, board);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Here each item stands for a digit, and finds where each warp's keys with that digit start.
  uint total = 0;
#pragma unroll
  for (int other = 0; other < 8; ++other) total += counts[256 * other + id];
  uint start = FN(sum_through_lane)(total, board);
  if (id % 32 == 31) warp_totals[warp] = start;
  barrier(CLK_LOCAL_MEM_FENCE);
  start -= total;
#pragma unroll
  for (int other = 0; other < 7; ++other) start += other < warp ? warp_totals[other] : 0;
  moves[id] = next - start;
#pragma unroll
  for (int other = 0; other < 8; ++other) {
    const uint count = counts[256 * other + id];
    counts[256 * other + id] = start;
    start += count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int k = 0; k < each; ++k) {
    const uint place = warp_counts[keys[k] >> shift & 255] + ranks[k], source = first + min(own + 32 * k, size - 1);
    tile[place] = keys[k];
    if (positions) tile_positions[place] = shift == 0 ? source : from_positions[block.row_start + source];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int k = 0; k < each; ++k) {
    const uint slot = 256 * k + id;
    const T key = tile[slot];
    const uint place = moves[key >> shift & 255] + slot;
    if (slot < size) to[place] = FN(from_key)(key, sign, infinity);
    if (slot < size && positions) to_positions[block.row_start + place] = tile_positions[slot];
  }
}
