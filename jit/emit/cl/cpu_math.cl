// Elementary functions for CPUs. They are several times as fast as PoCL's, and give the same bits at every width,
// since each lane is computed alone and every fma is explicit. Normal draws use their polynomials on every device.

//: exp_reduced
INLINE T FN(exp_reduced)(T r) {
  // e^r for |r| <= ln(2) / 2.
  T p = fma((T)0.0013820742f, r, (T)0.0083686756f);
  p = fma(p, r, (T)0.0416682661f);
  p = fma(p, r, (T)0.166665211f);
  p = fma(p, r, (T)0.49999994f);
  p = fma(p, r, (T)1.0f);
  return fma(p, r, (T)1.0f);
}

//: exp cpu float
INLINE T FN(exp)(T x) {
  x = x < -104.0f ? (T)(-104.0f) : x;  // both clamps keep NaN
  x = x > 89.0f ? (T)89.0f : x;
  // Adding 1.5 * 2^23 rounds to an integer, which is left in the low bits of the sum.
  T t = fma(x, (T)M_LOG2E_F, (T)0x1.8p23f), n = t - 0x1.8p23f;
  T r = fma(n, (T)1.90465432e-9f, fma(n, (T)(-M_LN2_F), x));
  // 2^n in two halves, so that overflow and subnormals come out right.
  I k = AS_I(AS_U(t) - as_uint(0x1.8p23f)), h = k >> 1;
  return FN(exp_reduced)(r) * AS_T(AS_U(h + 127) << 23) * AS_T(AS_U(k - h + 127) << 23);
}

//: log_of_bits
INLINE T FN(log_of_bits)(I bits) {
  // x = (1 + f) * 2^e, with 1 + f between sqrt(1/2) and sqrt(2).
  I k = AS_I(AS_U(bits) - as_uint(M_SQRT1_2_F)) >> 23;
  T f = AS_T(AS_U(bits) - (AS_U(k) << 23)) - 1.0f;
  T p = fma((T)(-0.0763690025f), f, (T)0.127624676f);
  p = fma(p, f, (T)(-0.131595537f));
  p = fma(p, f, (T)0.142015412f);
  p = fma(p, f, (T)(-0.166234106f));
  p = fma(p, f, (T)0.200012431f);
  p = fma(p, f, (T)(-0.250008196f));
  p = fma(p, f, (T)0.333333313f);
  p = fma(p, f, (T)(-0.5f));
  return fma(TO_T(k), (T)M_LN2_F, fma(p * f, f, f));
}

//: log_or_special
INLINE T FN(log_or_special)(T x, T y) {
  y = x < (T)INFINITY ? y : x;
  y = x == (T)0 ? (T)(-INFINITY) : y;
  return x < (T)0 ? (T)NAN : y;
}

//: log cpu float
INLINE T FN(log)(T x) {
  return FN(log_or_special)(x, FN(log_of_bits)(x < FLT_MIN ? AS_I(AS_U(x * 0x1p23f) - (23u << 23)) : AS_I(x)));
}

//: log2 cpu float
INLINE T FN(log2)(T x) {
  I bits = x < FLT_MIN ? AS_I(AS_U(x * 0x1p23f) - (23u << 23)) : AS_I(x);
  I k = AS_I(AS_U(bits) - as_uint(M_SQRT1_2_F)) >> 23;
  return FN(log_or_special)(x, fma(FN(log_of_bits)(AS_I(AS_U(bits) - (AS_U(k) << 23))), (T)M_LOG2E_F, TO_T(k)));
}

//: expm1 cpu float
INLINE T FN(expm1)(T x) {
  T a = x < -18.0f ? (T)(-18.0f) : x;
  a = a > 88.9f ? (T)88.9f : a;
  T t = fma(a, (T)M_LOG2E_F, (T)0x1.8p23f), n = t - 0x1.8p23f;
  T r = fma(n, (T)1.90465432e-9f, fma(n, (T)(-M_LN2_F), a)), half_scale = AS_T((AS_U(t) + 126u) << 23);
  T p = fma((T)0.000198412698f, r, (T)0.00138888889f);
  p = fma(fma(p, r, (T)0.00833333333f), r, (T)0.0416666667f);
  p = fma(fma(p, r, (T)0.166666667f), r, (T)0.5f);
  return fabs(x) < 0x1p-30f ? x : 2.0f * fma(p * (r * r), half_scale, fma(r, half_scale, half_scale - 0.5f));
}

//: atan_series float
INLINE T FN(atan_series)(T z) {
  T p = fma((T)(-0.064541959f), z, (T)0.107447411f);
  p = fma(fma(p, z, (T)(-0.142640892f)), z, (T)0.19999546f);
  p = fma(p, z, (T)(-0.333333318f));
  return p;
}

//: quarter_pi float
INLINE T FN(quarter_pi)(bool is_low) { return (T)(is_low ? -0x1.777a5cp-26f : M_PI_4_F); }

//: tanh cpu float
INLINE T FN(tanh)(T x) {
  T a = fabs(x), s = a * a, p = fma((T)(-0.00589796668f), s, (T)0.0207986254f);
  p = fma(p, s, (T)(-0.0537847169f));
  p = fma(p, s, (T)0.133319363f);
  p = fma(p, s, (T)(-0.333332986f));
  // Away from 0 it is 1 - 2 / (e^2a + 1); the clamp makes a single scaling enough.
  T b = a > 10.0f ? (T)20.0f : a + a, t = fma(b, (T)M_LOG2E_F, (T)0x1.8p23f);
  T e = FN(exp_reduced)(fma(t - 0x1.8p23f, (T)(-M_LN2_F), b));
  T far = 1.0f - 2.0f / fma(e, AS_T((AS_U(t) + 127u) << 23), (T)1.0f);
  return FN(with_sign)(a < 0.6f ? fma(p * s, a, a) : far, x);
}

//: erf cpu float
INLINE T FN(erf)(T x) {
  T a = fabs(x), s = a * a, p = fma((T)7.80690316e-05f, s, (T)(-0.00079978531f));
  p = fma(p, s, (T)0.0051871622f);
  p = fma(p, s, (T)(-0.0268533472f));
  p = fma(p, s, (T)0.112835787f);
  p = fma(p, s, (T)(-0.37612626f));
  p = fma(p, s, (T)0.128379166f);
  // From 1 to 4 it is 1 - q^4, where q fits the fourth root of erfc; beyond 4 it rounds to 1.
  T t = (a > 4.0f ? (T)4.0f : a) - 1.0f, q = fma((T)(-9.86181658e-06f), t, (T)0.000121696859f);
  q = fma(q, t, (T)(-0.000630497467f));
  q = fma(q, t, (T)0.00160552736f);
  q = fma(q, t, (T)(-0.00104714243f));
  q = fma(q, t, (T)(-0.00340533885f));
  q = fma(q, t, (T)(-0.00477938959f));
  q = fma(q, t, (T)0.0510927364f);
  q = fma(q, t, (T)0.00428923732f);
  q = fma(q, t, (T)(-0.415484041f));
  q = fma(q, t, (T)0.629769504f);
  q *= q;
  return FN(with_sign)(a < 1.0f ? fma(p, a, a) : fma(-q, q, (T)1.0f), x);
}

//: pow cpu float
INLINE T FN(pow)(T x, T y) {
  I usual = (x > 0.0f) & (x < INFINITY) & (fabs(y) < INFINITY);
#ifdef cl_khr_fp64
  // 2^(y log2 x), in double. With x = m * 2^e and s = (m - 1) / (m + 1), log m is an odd series in s.
  LONG bits = AS_LONG(TO_DOUBLE(x)), e = (bits - as_ulong(M_SQRT1_2) + (1024ul << 52)) >> 52;
  DOUBLE m = AS_DOUBLE(bits - ((e - 1024ul) << 52)), s = (m - 1.0) / (m + 1.0), z = s * s;
  DOUBLE p = fma(fma(fma((DOUBLE)(2.0 / 13), z, (DOUBLE)(2.0 / 11)), z, (DOUBLE)(2.0 / 9)), z, (DOUBLE)(2.0 / 7));
  p = fma(fma(fma(p, z, (DOUBLE)(2.0 / 5)), z, (DOUBLE)(2.0 / 3)), z, (DOUBLE)2.0);
  DOUBLE w = TO_DOUBLE(y) * fma(p * s, (DOUBLE)M_LOG2E, AS_DOUBLE(e | as_ulong(0x1p52)) - (0x1p52 + 1024));
  w = w < -200.0 ? (DOUBLE)(-200.0) : w > 200.0 ? (DOUBLE)200.0 : w;
  DOUBLE t = w + 0x1.8p52;
  DOUBLE fraction = TO_DOUBLE(FN(exp_reduced)(TO_T((w - (t - 0x1.8p52)) * M_LN2)));
  T power = TO_T(fraction * AS_DOUBLE((AS_LONG(t) + 1023ul) << 52));
  if (!FN(any_lane, I)(!usual)) return power;
  return usual ? power : FN(builtin_pow)(x, y);
#else
  return FN(builtin_pow)(x, y);
#endif
}

//: sine_of_quarters float
INLINE T FN(sine_of_quarters)(U quarters, T r) {
  // sin(quarters * pi/2 + r), for |r| <= pi/4.
  T s = r * r;
  T sine = fma(fma(fma((T)(-1.9515295891e-4f), s, (T)8.3321608736e-3f), s, (T)(-1.6666654611e-1f)) * s, r, r);
  T cosine = fma(fma((T)2.443315711809948e-5f, s, (T)(-1.388731625493765e-3f)), s, (T)4.166664568298827e-2f);
  cosine = fma(fma(cosine, s, (T)(-0.5f)), s, (T)1.0f);
  return AS_T(AS_U((quarters & 1u) != 0u ? cosine : sine) ^ (quarters >> 1 << 31));
}

//: shifted_sine float
INLINE T FN(shifted_sine)(T x, uint quarters) {
  // Cody and Waite's reduction, with pi/2 in three parts.
  T t = fma(x, (T)M_2_PI_F, (T)0x1.8p23f), n = t - 0x1.8p23f;
  T r = fma(n, (T)0x1.ee59dap-50f, fma(n, (T)0x1.777a5cp-25f, fma(n, (T)(-0x1.921fb6p0f), x)));
  return FN(sine_of_quarters)(AS_U(t) + quarters, r);
}

//: sin cpu
INLINE T FN(sin)(T x) {
  T y = x == (T)0 ? x : FN(shifted_sine)(x, 0);
  I far = fabs(x) > (T)0x1p16f;
  return FN(any_lane, I)(far) ? (far ? FN(sin_by_lanes)(x) : y) : y;
}

//: cos cpu
INLINE T FN(cos)(T x) {
  T y = FN(shifted_sine)(x, 1);
  I far = fabs(x) > (T)0x1p16f;
  return FN(any_lane, I)(far) ? (far ? FN(cos_by_lanes)(x) : y) : y;
}

//: tan cpu
INLINE T FN(tan)(T x) {
  T y = x == (T)0 ? x : FN(shifted_sine)(x, 0) / FN(shifted_sine)(x, 1);
  I far = fabs(x) > (T)0x1p16f;
  return FN(any_lane, I)(far) ? (far ? FN(tan_by_lanes)(x) : y) : y;
}

// PoCL 3.1's vector sin, cos and tan go wrong in the other lanes when one lane is large or infinite. So large
// arguments are taken one lane at a time, and the built-in never meets one in a vector.

//: sin_by_lanes
CALLED T FN(sin_by_lanes)(T x) {
  for (int lane = 0; lane < LANES; ++lane) ((S*)&x)[lane] = sin(((S*)&x)[lane]);
  return x;
}

//: cos_by_lanes
CALLED T FN(cos_by_lanes)(T x) {
  for (int lane = 0; lane < LANES; ++lane) ((S*)&x)[lane] = cos(((S*)&x)[lane]);
  return x;
}

//: tan_by_lanes
CALLED T FN(tan_by_lanes)(T x) {
  for (int lane = 0; lane < LANES; ++lane) ((S*)&x)[lane] = tan(((S*)&x)[lane]);
  return x;
}
