// Draws. Block b of draw d is Philox4x32-10 of the counter (b, d), and holds four 32-bit or two 64-bit elements.

//: wide_product uint
INLINE uint2 FN(wide_product)(uint a, uint b) { return as_uint2((ulong)a * b); }

//: philox uint4
INLINE uint4 FN(philox)(ulong key, ulong draw, ulong block) {
  uint4 c = (uint4)((uint)block, (uint)(block >> 32), (uint)draw, (uint)(draw >> 32));
  uint key0 = (uint)key, key1 = (uint)(key >> 32);
#pragma unroll
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
    uint2 p = FN(wide_product, S)(c.x, 0xD2511F53u), q = FN(wide_product, S)(c.z, 0xCD9E8D57u);
    c = (uint4)(q.hi ^ c.y ^ key0, q.lo, p.hi ^ c.w ^ key1, p.lo);
  }
  return c;
}

//: philox uint16
INLINE uint16 FN(philox)(ulong key, ulong draw, ulong block) { return as_uint16(FN(philox, LONG)(key, draw, block).lo); }

//: philox ulong16
INLINE ulong16 FN(philox)(ulong key, ulong draw, ulong block) {
  // Eight blocks, as pairs of words: each round waits for the last, and this much work fills the wait. Meanwhile a
  // word has a 64-bit lane, whose high half is ignored, so one multiplication gives both halves of a product.
  ulong8 c0 = block + (ulong8)(0, 2, 1, 3, 4, 6, 5, 7), c1 = c0 >> 32, c2 = draw, c3 = draw >> 32;
  ulong key0 = key, key1 = key >> 32;
#pragma unroll
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
    ulong8 p = (c0 & 0xFFFFFFFFul) * 0xD2511F53ul, q = (c2 & 0xFFFFFFFFul) * 0xCD9E8D57ul;
    c0 = (q >> 32) ^ (c1 ^ key0);
    c2 = (p >> 32) ^ (c3 ^ key1);
    c1 = q;
    c3 = p;
  }
  // The blocks' order above lets each 128-bit half be put together on its own.
  ulong8 a = (c0 & 0xFFFFFFFFul) | c1 << 32, b = (c2 & 0xFFFFFFFFul) | c3 << 32;
  return (ulong16)(a.s0, b.s0, a.s2, b.s2, a.s1, b.s1, a.s3, b.s3, a.s4, b.s4, a.s6, b.s6, a.s5, b.s5, a.s7, b.s7);
}

//: draw_blocks
INLINE T FN(draw_blocks)(ulong key, ulong draw, ulong block) { return FN(from_words)(FN(philox, WORDS)(key, draw, block)); }

//: from_words
INLINE T FN(from_words)(WORDS words) { return AS_T(words); }

//: from_words float
INLINE T FN(from_words)(WORDS words) {
  // Box and Muller's normals, two from each pair of words. 1 - u is never 0, so they are finite.
  HALF_T height = 1.0f - TO_HALF_T(AS_HALF_I(words.even >> 8)) * 0x1p-24f;
  HALF_T radius = FN(plain_sqrt, HALF_T)(-2.0f * FN(log_of_bits, HALF_T)(AS_HALF_I(height)));
  // The angle is a fraction of a turn, so its top bits give the quadrant exactly.
  HALF_U turn = words.odd >> 8 << 8, quarters = (turn + 0x20000000u) >> 30;
  HALF_T rest = TO_HALF_T(AS_HALF_I(turn - (quarters << 30))) * (M_PI_F * 0x1p-31f);
  T normals;
  normals.even = radius * FN(sine_of_quarters, HALF_T)(quarters + 1u, rest);
  normals.odd = radius * FN(sine_of_quarters, HALF_T)(quarters, rest);
  return normals;
}

//: from_words double
INLINE T FN(from_words)(WORDS words) {
  T u = TO_T(AS_I(AS_U(words) >> 11)) * 0x1p-53;
  HALF_T radius = sqrt(-2.0 * FN(builtin_log, HALF_T)(1.0 - u.even));
  T normals;
  normals.even = radius * FN(cospi, HALF_T)(2.0 * u.odd);
  normals.odd = radius * FN(sinpi, HALF_T)(2.0 * u.odd);
  return normals;
}

// The root of zero, or of a positive number that is far from the ends of the range.

//: plain_sqrt
INLINE T FN(plain_sqrt)(T x) { return sqrt(x); }

//: plain_sqrt float2
INLINE T FN(plain_sqrt)(T x) { return (T)(FN(plain_sqrt, S)(x.lo), FN(plain_sqrt, S)(x.hi)); }

//: draw_run
INLINE T FN(draw_run)(ulong key, ulong draw, ulong first) {
  // LANES elements from any place. Four blocks hold them only if they start with a block.
  return first % (LANES / 4) == 0 ? FN(draw_blocks)(key, draw, first / (LANES / 4)) : FN(draw_straddling)(key, draw, first);
}

//: draw_straddling
CALLED T FN(draw_straddling)(ulong key, ulong draw, ulong first) {
  T both[2];
  for (int i = 0; i < 2; ++i) both[i] = FN(draw_blocks)(key, draw, first / (LANES / 4) + 4 * i);
  T run;
  for (int lane = 0; lane < LANES; ++lane) ((S*)&run)[lane] = ((S*)both)[first % (LANES / 4) + lane];
  return run;
}

//: draw_one
CALLED T FN(draw_one)(ulong key, ulong draw, ulong place) {
  return (T)FN(lane_at)(FN(draw_blocks)(key, draw, place / LANES), place % LANES);
}

//: lane_at
INLINE S FN(lane_at)(T block, int lane) {
#if LANES == 2
  return lane == 0 ? block.s0 : block.s1;
#else
  return lane < 2 ? (lane == 0 ? block.s0 : block.s1) : (lane == 2 ? block.s2 : block.s3);
#endif
}
