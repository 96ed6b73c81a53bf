// Floating-point operations whose built-in namesakes differ from NumPy's.

//: larger
INLINE T FN(larger)(T a, T b) { return (a > b) | (a != a) ? a : b; }

//: smaller
INLINE T FN(smaller)(T a, T b) { return (a < b) | (a != a) ? a : b; }

//: signum
INLINE T FN(signum)(T a) { return a > (T)0 ? (T)1 : a < (T)0 ? (T)(-1) : a == (T)0 ? (T)0 : a; }

//: has_sign
INLINE I FN(has_sign)(T a) { return AS_I(a) < (I)0; }

//: with_sign
INLINE T FN(with_sign)(T magnitude, T sign) {
  U bit = (U)1 << (U)(BITS - 1);
  return AS_T((AS_U(magnitude) & ~bit) | (AS_U(sign) & bit));
}

//: next_after
INLINE T FN(next_after)(T from, T to) {
  T moved = AS_T(AS_U(from) + ((to > from) == (from > (T)0) ? (U)1 : ~(U)0));
  moved = from == (T)0 ? FN(with_sign)(AS_T((U)1), to) : moved;
  return (from != from) | (to != to) ? from + to : from == to ? to : moved;
}

//: saturate
INLINE T FN(saturate)(T a, T low, T high) {
  a = a == a ? a : (T)0;
  a = a > low ? a : low;
  return a < high ? a : high;
}

//: real_remainder
INLINE T FN(real_remainder)(T a, T b) {
  T rest = FN(truncated_remainder)(a, b);
  return rest == (T)0 ? FN(with_sign)((T)0, b) : (rest < (T)0) != (b < (T)0) ? rest + b : rest;
}

//: real_floor_divide
INLINE T FN(real_floor_divide)(T a, T b) {
  // Through the exact remainder, since floor(a / b) is one too many when the quotient rounds up.
  T rest = FN(truncated_remainder)(a, b), quotient = (a - rest) / b;
  quotient = (rest != (T)0) & ((rest < (T)0) != (b < (T)0)) ? quotient - (T)1 : quotient;
  T whole = floor(quotient);
  whole = quotient - whole > (T)0.5f ? whole + (T)1 : whole;
  return b == (T)0 ? a / b : quotient == (T)0 ? FN(with_sign)((T)0, a / b) : whole;
}

//: truncated_remainder
INLINE T FN(truncated_remainder)(T a, T b) { return FN(builtin_fmod)(a, b); }

//: log_add_exp
INLINE T FN(log_add_exp)(T a, T b) {
  // Equal operands may be infinite, and then have no difference.
  return FN(larger)(a, b) + FN(log1p)(FN(exp)(a == b ? (T)0 : -fabs(a - b)));
}

//: double_bits
INLINE LONG FN(double_bits)(T a) {
  // A float as the bits of a double, for devices that can store one but not compute with it.
  I tiny = fabs(a) < FLT_MIN;
  U bits = AS_U(tiny ? a * 0x1p64f : a), exponent = (bits >> 23) & 255u;
  exponent = exponent == 0u ? (U)0 : exponent == 255u ? (U)2047 : exponent + (tiny ? (U)(896 - 64) : (U)896);
  return TO_LONG((bits >> 31 << 11) | exponent) << 52 | TO_LONG(bits & 0x7fffffu) << 29;
}

//: from_double_bits
INLINE T FN(from_double_bits)(LONG bits) {
  // The nearest float, with ties to even. Of the fraction, 30 bits are kept, and a last one that stands for the rest.
  U high = TO_U(bits >> 32), low = TO_U(bits);
  I exponent = AS_I((high >> 20) & 2047u) - 896;
  U fraction = 0x40000000u | (high & 0xfffffu) << 10 | low >> 22 | min(low << 10, (U)1);
  U dropped = AS_U(clamp(8 - exponent, (I)7, (I)31));
  U rounded = (fraction + ((U)1 << (dropped - 1u)) - 1u + (fraction >> dropped & 1u)) >> dropped;
  U size = min(AS_U(clamp(exponent - 1, (I)0, (I)254)) * 0x800000u + rounded, (U)0x7f800000u);
  size = exponent < -23 ? (U)0 : (exponent == 1151) & (fraction != 0x40000000u) ? (U)0x7fc00000u : size;
  return AS_T(size | (high & 0x80000000u));
}

//: from_half
INLINE T FN(from_half)(SHORT bits) { return VLOAD_HALF(0, (const half*)&bits); }

//: to_half
INLINE SHORT FN(to_half)(T a) {
  SHORT bits;
  VSTORE_HALF(a, 0, (half*)&bits);
  return bits;
}

//: pow gpu
INLINE T FN(pow)(T x, T y) {
  // NVIDIA's is an ulp off even for 7^1. Where a whole power fits the mantissa, multiplying is exact.
  T power = FN(builtin_pow)(x, y), exact = 1, factor = x;
  I whole = (x == trunc(x)) & (y == trunc(y)) & (y >= (T)0) & (y < (T)64);
  if (!FN(any_lane, I)(whole)) return power;
  for (int bit = 1; bit < 64; bit *= 2, factor *= factor) exact = (TO_I(y) & bit) != 0 ? exact * factor : exact;
  return whole & (fabs(exact) <= (T)(BITS == 32 ? 0x1p24f : 0x1p53f)) ? exact : power;
}

//: times_power_of_two
INLINE T FN(times_power_of_two)(T a, T exponent) { return ldexp(a, TO_INT(FN(saturate)(exponent, (T)(-9999), (T)9999))); }

// Built-ins that drivers differ on, or that OpenCL leaves open for NaN.

//: unit_step
INLINE T FN(unit_step)(T edge, T x) { return x < edge ? (T)0 : (T)1; }

//: smooth_step
INLINE T FN(smooth_step)(T low, T high, T x) {
  T t = FN(smaller)(FN(larger)((x - low) / (high - low), (T)0), (T)1);
  return t * t * ((T)3 - (T)2 * t);
}

//: positive_difference
INLINE T FN(positive_difference)(T a, T b) { return a <= b ? (T)0 : a - b; }

//: fraction
INLINE T FN(fraction)(T a) { return fabs(a) == INFINITY ? (T)0 : FN(smaller)(a - floor(a), AS_T(AS_U((T)1) - (U)1)); }

//: is_normal
INLINE I FN(is_normal)(T a) { return (fabs(a) >= AS_T((U)1 << (U)(BITS == 32 ? 23 : 52))) & (fabs(a) < INFINITY); }
