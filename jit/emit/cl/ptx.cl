// Instructions of NVIDIA's that OpenCL C does not reach. Exchanges within a warp need no local memory and no barrier.

//: warp_xor uint
INLINE uint FN(warp_xor)(uint word, int distance) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
  return word;
}

//: warp_from uint
INLINE uint FN(warp_from)(uint word, int lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
}

//: larger ptx float
INLINE float FN(larger)(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

//: smaller ptx float
INLINE float FN(smaller)(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

//: wide_product ptx uint
INLINE uint2 FN(wide_product)(uint a, uint b) {
  // Left to itself, the compiler keeps Philox's whole state in 64 bits.
  asm("{ .reg .b64 product; mul.wide.u32 product, %0, %1; mov.b64 {%0, %1}, product; }" : "+r"(a), "+r"(b));
  return (uint2)(a, b);
}

//: plain_sqrt ptx float
INLINE float FN(plain_sqrt)(float x) {
  // One step of Newton's rounds correctly. The driver's sqrt also branches, for operands that cannot occur here.
  float inverse = fmax(x, FLT_MIN);
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(inverse));
  const float root = x * inverse;
  return fma(fma(-root, root, x), 0.5f * inverse, root);
}

//: any_quotients float4
INLINE float4 FN(any_quotients)(float4 a, float4 b) {
  // Calling this makes a stencil 5% faster on an H200, but the assembler of CUDA 13.0 has spoiled such a call.
  return a / b;
}

//: quotients float4
INLINE float4 FN(quotients)(float4 a, float4 b) {
  // The driver's own steps, which round correctly unless something overflows or underflows. But the driver tests for
  // that with a branch for each quotient, and so they cannot overlap.
  float4 inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse.x) : "f"(b.x));
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse.y) : "f"(b.y));
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse.z) : "f"(b.z));
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse.w) : "f"(b.w));
  inverse = fma(inverse, fma(-b, inverse, 1.0f), inverse);
  const float4 near = a * inverse;
  const float4 quotient = copysign(fma(inverse, fma(-b, near, a), near), near);
  const float4 most = fmax(fabs(a), fabs(b));
  // Without its sign and less one, a numerator of 0 is the largest of all.
  const uint4 least = min((as_uint4(a) << 1) - 1, as_uint4(b) << 1);
  const bool is_plain = fmax(fmax(most.x, most.y), fmax(most.z, most.w)) < 0x1p60f &&
                        min(min(least.x, least.y), min(least.z, least.w)) > as_uint(0x1p-60f) << 1;
  return is_plain ? quotient : FN(any_quotients)(a, b);
}
