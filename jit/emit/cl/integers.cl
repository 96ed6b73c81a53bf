// Integer arithmetic as NumPy does it: wrapping at the type's own width, and defined for every operand.

//: wrapping_add
INLINE T FN(wrapping_add)(T a, T b) { return AS_T((U)((W)AS_U(a) + (W)AS_U(b))); }

//: wrapping_sub
INLINE T FN(wrapping_sub)(T a, T b) { return AS_T((U)((W)AS_U(a) - (W)AS_U(b))); }

//: wrapping_mul
INLINE T FN(wrapping_mul)(T a, T b) { return AS_T((U)((W)AS_U(a) * (W)AS_U(b))); }

//: wrapping_neg
INLINE T FN(wrapping_neg)(T a) { return FN(wrapping_sub)((T)0, a); }

//: wrapping_sqr
INLINE T FN(wrapping_sqr)(T a) { return FN(wrapping_mul)(a, a); }

//: flip_bits
INLINE T FN(flip_bits)(T a) { return (T)(~a); }

//: magnitude
INLINE T FN(magnitude)(T a) { return AS_T(abs(a)); }

//: quotient
INLINE T FN(quotient)(T a, T b) { return b == (T)0 ? (T)0 : (T)(a / (b == (T)0 ? (T)1 : b)); }

//: modulo
INLINE T FN(modulo)(T a, T b) { return a % (b == (T)0 ? (T)1 : b); }

//: floor_divide
INLINE T FN(floor_divide)(T a, T b) {
  T safe = (b == (T)0) | (b == (T)(-1)) ? (T)1 : b;  // the least value over -1 would trap
  T quotient = a / safe, rest = a - quotient * safe;
  quotient = (rest != (T)0) & ((T)(rest ^ safe) < (T)0) ? FN(wrapping_sub)(quotient, (T)1) : quotient;
  return b == (T)0 ? (T)0 : b == (T)(-1) ? FN(wrapping_neg)(a) : quotient;
}

//: floor_modulo
INLINE T FN(floor_modulo)(T a, T b) {
  T safe = (b == (T)0) | (b == (T)(-1)) ? (T)1 : b;
  T rest = a % safe;
  return (rest != (T)0) & ((T)(rest ^ safe) < (T)0) ? FN(wrapping_add)(rest, safe) : rest;
}

//: power
INLINE T FN(power)(T base, T exponent) {
  T result = (T)1;
  for (U rest = AS_U(exponent); FN(any_lane, I)(rest != (U)0); rest >>= (U)1) {
    result = (rest & (U)1) != (U)0 ? FN(wrapping_mul)(result, base) : result;
    base = FN(wrapping_sqr)(base);
  }
  return result;
}

//: signed_power
INLINE T FN(signed_power)(T base, T exponent) {
  // A negative exponent gives the true power, truncated: 0 unless the base is 1 or -1.
  T result = FN(power)(base, exponent < (T)0 ? (T)(exponent & (T)1) : exponent);
  return (exponent < (T)0) & (base != (T)1) & (base != (T)(-1)) ? (T)0 : result;
}

//: shift_left
INLINE T FN(shift_left)(T a, T count) { return AS_U(count) < (U)BITS ? AS_T((U)((W)AS_U(a) << (W)AS_U(count))) : (T)0; }

//: shift_right
INLINE T FN(shift_right)(T a, T count) { return count < (T)BITS ? (T)(a >> count) : (T)0; }

//: shift_signed
INLINE T FN(shift_signed)(T a, T count) { return a >> AS_T(min(AS_U(count), (U)(BITS - 1))); }

//: any_lane
INLINE int FN(any_lane)(T mask) {
#if LANES == 1
  return mask != 0;
#elif LANES < 8
  return any(mask);
#else
  // PoCL's any branches on every second lane.
  const HALF_T halves = mask.lo | mask.hi;
  return any(halves.lo | halves.hi);
#endif
}

//: all_lanes
INLINE int FN(all_lanes)(T mask) { return !FN(any_lane)(~mask); }

// Atomic sums of 64 bits. Each half can be added by itself: whoever makes the low one wrap adds the carry.

//: add_local
INLINE void FN(add_local)(local T* total, T term) {
  const uint low = (uint)term, high = (uint)((U)term >> 32) + (atomic_add((local uint*)total, low) > ~low);
  if (high != 0) atomic_add((local uint*)total + 1, high);
}

//: add_global
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
INLINE void FN(add_global)(global T* total, T term) {
#ifdef cl_khr_int64_base_atomics
  atom_add(total, term);
#else
  const uint low = (uint)term, high = (uint)((U)term >> 32) + (atomic_add((global uint*)total, low) > ~low);
  if (high != 0) atomic_add((global uint*)total + 1, high);
#endif
}

//: trailing_zeros
INLINE T FN(trailing_zeros)(T a) { return popcount((T)(~a & FN(wrapping_sub)(a, (T)1))); }

//: saturating_mad
INLINE T FN(saturating_mad)(T a, T b, T c) {
  // In two words, since NVIDIA's mad_sat wraps for long.
  const T is_signed = (T)((S)(-1) < 0 ? -1 : 0), highest = AS_T((U)((U)~(U)0 >> (U)((S)(-1) < 0 ? 1 : 0)));
  const T low = FN(wrapping_add)(FN(wrapping_mul)(a, b), c);
  const T carry = FN(wrapping_add)(AS_U(low) < AS_U(c) ? (T)1 : (T)0, c < (T)0 ? is_signed : (T)0);
  const T high = FN(wrapping_add)(mul_hi(a, b), carry);
  return high == (low < (T)0 ? is_signed : (T)0) ? low : high < (T)0 ? (T)~highest : highest;
}
