// Elementary functions of doubles for CPUs, in the manner of cpu_math.cl. The polynomials are Taylor's, or are economised
// from those.

//: exp_beyond_line double
INLINE T FN(exp_beyond_line)(T r) {
  // e^r - 1 - r, for |r| <= ln(2) / 2.
  T p = fma((T)1.6059043836821613e-10, r, (T)2.08767569878681e-09);
  p = fma(fma(p, r, (T)2.505210838544172e-08), r, (T)2.755731922398589e-07);
  p = fma(fma(p, r, (T)2.7557319223985893e-06), r, (T)2.48015873015873e-05);
  p = fma(fma(p, r, (T)0.0001984126984126984), r, (T)0.001388888888888889);
  p = fma(fma(p, r, (T)0.008333333333333333), r, (T)0.041666666666666664);
  p = fma(fma(p, r, (T)0.16666666666666666), r, (T)0.5);
  return p * (r * r);
}

//: scaled_by_rounded double
INLINE T FN(scaled_by_rounded)(T x, T rounded) {
  // x * 2^n, where `rounded` is n + 1.5 * 2^52. In two halves, so that overflow and subnormals come out right.
  U k = AS_U(rounded) - (as_ulong(0x1.8p52) - 2046), h = k >> 1;
  return x * AS_T(h << 52) * AS_T((k - h) << 52);
}

//: exp_of_sum double
INLINE T FN(exp_of_sum)(T x, T low) {
  // e^(x + low), to little over half a unit.
  I is_far = fabs(x) > 750.0;
  x = is_far ? FN(with_sign)((T)750.0, x) : x;
  T t = fma(x, (T)M_LOG2E, (T)0x1.8p52), n = t - 0x1.8p52;
  T r = fma(n, (T)(-M_LN2), x), rest = fma(n, (T)(-0x1.abc9e3b39803fp-56), is_far ? (T)0.0 : low);
  T line = 1.0 + r;
  return FN(scaled_by_rounded)(line + (((1.0 - line) + r) + fma(rest, line, FN(exp_beyond_line)(r) * (1.0 + rest))), t);
}

//: exp cpu double
INLINE T FN(exp)(T x) {
  x = x < -750.0 ? (T)(-750.0) : x;  // both clamps keep NaN
  x = x > 750.0 ? (T)750.0 : x;
  T t = fma(x, (T)M_LOG2E, (T)0x1.8p52), n = t - 0x1.8p52;
  T r = fma(n, (T)(-0x1.abc9e3b39803fp-56), fma(n, (T)(-M_LN2), x));
  return FN(scaled_by_rounded)(1.0 + (r + FN(exp_beyond_line)(r)), t);
}

//: exp2 cpu double
INLINE T FN(exp2)(T x) {
  x = x < -1080.0 ? (T)(-1080.0) : x;
  x = x > 1080.0 ? (T)1080.0 : x;
  T t = x + 0x1.8p52, r = (x - (t - 0x1.8p52)) * M_LN2;
  return FN(scaled_by_rounded)(1.0 + (r + FN(exp_beyond_line)(r)), t);
}

//: expm1 cpu double
INLINE T FN(expm1)(T x) {
  T a = x < -40.0 ? (T)(-40.0) : x;
  a = a > 709.9 ? (T)709.9 : a;
  T t = fma(a, (T)M_LOG2E, (T)0x1.8p52), n = t - 0x1.8p52;
  T r = fma(n, (T)(-0x1.abc9e3b39803fp-56), fma(n, (T)(-M_LN2), a));
  T half_scale = AS_T((AS_U(t) + 1022) << 52);
  return fabs(x) < 0x1p-60 ? x : 2.0 * fma(FN(exp_beyond_line)(r), half_scale, fma(r, half_scale, half_scale - 0.5));
}

//: split_for_log double
INLINE T FN(split_for_log)(T x, T* exponent) {
  // x = (1 + f) * 2^exponent, with 1 + f between sqrt(1/2) and sqrt(2). It gives f.
  U bits = x < DBL_MIN ? AS_U(x * 0x1p54) - (54UL << 52) : AS_U(x);
  U k = (bits - as_ulong(M_SQRT1_2) + (2048UL << 52)) >> 52;
  *exponent = AS_T(k | as_ulong(0x1p52)) - (0x1p52 + 2048);
  return AS_T(bits - ((k - 2048) << 52)) - 1.0;
}

//: log_series double
INLINE T FN(log_series)(T z) {
  // With s = f / (2 + f) and z = s^2, log(1 + f) is 2s + 2s^3 / 3 + s^5 times this.
  T p = fma((T)0.12916674062702438, z, (T)0.13285705522902458);
  p = fma(fma(p, z, (T)0.1538558254126744), z, (T)0.18181808138478528);
  p = fma(fma(p, z, (T)0.22222222271791517), z, (T)0.28571428571336926);
  p = fma(p, z, (T)0.4000000000000003);
  return p;
}

//: log_near_one double
INLINE T FN(log_near_one)(T f) {
  T s = f / (2.0 + f), z = s * s, half_square = 0.5 * f * f;
  return f - fma(-s, fma(fma(FN(log_series)(z), z, (T)(2.0 / 3)), z, half_square), half_square);
}

//: log_in_two_parts double
INLINE T FN(log_in_two_parts)(T x, T* low) {
  T k, f = FN(split_for_log)(x, &k), d = 2.0 + f, inverse = 1.0 / d, s = f * inverse;
  T s_low = (fma(-s, d, f) - s * (f - (d - 2.0))) * inverse;
  T z = s * s, cube = z * s, cube_low = fma(z, s, -cube) + fma(s, s, -z) * s;
  T third = cube * (2.0 / 3), third_low = fma(cube, (T)(2.0 / 3), -third) + fma(cube, (T)0x1.5555555555555p-55, cube_low * (2.0 / 3));
  T own = 2.0 * s + third, whole = k * 0x1.62e42fefp-1, sum = whole + own;
  T rest = fma(cube * z, FN(log_series)(z), fma(s_low, fma(2.0 * z, 1.0 + z, (T)2.0), third_low));
  rest = ((whole - sum) + own) + (((2.0 * s - own) + third) + fma(k, (T)0x1.473de6af278edp-34, rest));
  T high = sum + rest;
  *low = (sum - high) + rest;
  return high;
}

//: log cpu double
INLINE T FN(log)(T x) {
  T k, near = FN(log_near_one)(FN(split_for_log)(x, &k));
  return FN(log_or_special)(x, fma(k, (T)M_LN2, fma(k, (T)0x1.abc9e3b39803fp-56, near)));
}

//: log2 cpu double
INLINE T FN(log2)(T x) {
  T k, near = FN(log_near_one)(FN(split_for_log)(x, &k));
  return FN(log_or_special)(x, fma(near, (T)M_LOG2E, k));
}

//: log10 cpu double
INLINE T FN(log10)(T x) {
  // In two parts, so that powers of ten give whole numbers.
  T low, high = FN(log_in_two_parts)(x, &low);
  return FN(log_or_special)(x, fma(high, (T)M_LOG10E, fma(high, (T)0x1.95355baaafad3p-57, low * M_LOG10E)));
}

//: pow cpu double
INLINE T FN(pow)(T x, T y) {
  I usual = (x > 0.0) & (x < (T)INFINITY) & (fabs(y) < 0x1p1000);
  T low, high = FN(log_in_two_parts)(x, &low), w = y * high;
  T power = FN(exp_of_sum)(w, fma(y, low, fma(y, high, -w)));
  if (!FN(any_lane, I)(!usual)) return power;
  return usual ? power : FN(builtin_pow)(x, y);
}

//: tanh cpu double
INLINE T FN(tanh)(T x) {
  T a = fabs(x), e = FN(expm1)(a > 20.0 ? (T)40.0 : a + a);
  return FN(with_sign)(e / (e + 2.0), x);
}

//: sine_near_zero double
INLINE T FN(sine_near_zero)(T r) {
  T z = r * r;
  T p = fma((T)(-7.586391516635473e-13), z, (T)1.6058526424635128e-10);
  p = fma(fma(p, z, (T)(-2.5052106199616366e-08)), z, (T)2.7557319219244494e-06);
  p = fma(fma(p, z, (T)(-0.00019841269841264943)), z, (T)0.008333333333333331);
  p = fma(p, z, (T)(-0.16666666666666666));
  return fma(p * z, r, r);
}

//: cosine_near_zero double
INLINE T FN(cosine_near_zero)(T r) {
  T z = r * r;
  T p = fma((T)(-1.1382187942580314e-11), z, (T)2.0876140089178925e-09);
  p = fma(fma(p, z, (T)(-2.755731724204128e-07)), z, (T)2.4801587298708396e-05);
  p = fma(fma(p, z, (T)(-0.0013888888888887359)), z, (T)0.041666666666666664);
  return fma(fma(p, z, (T)(-0.5)), z, (T)1.0);
}

//: shifted_sine double
INLINE T FN(shifted_sine)(T x, uint quarters) {
  T t = fma(x, (T)M_2_PI, (T)0x1.8p52), n = t - 0x1.8p52;
  T r = fma(n, (T)0x1.f1976b7ed8fbcp-110, fma(n, (T)(-0x1.1a62633145c07p-54), fma(n, (T)(-M_PI_2), x)));
  U turns = AS_U(t) + quarters;
  return AS_T(AS_U((turns & 1) != 0 ? FN(cosine_near_zero)(r) : FN(sine_near_zero)(r)) ^ (turns >> 1 << 63));
}

//: atan_series double
INLINE T FN(atan_series)(T z) {
  // With z = t^2, atan(t) is t + t^3 times this, up to tan(pi / 8).
  T p = fma((T)(-0.019165732840266198), z, (T)0.03922367097955391);
  p = fma(fma(p, z, (T)(-0.0508521650971275)), z, (T)0.05858113611572696);
  p = fma(fma(p, z, (T)(-0.06664508587737544)), z, (T)0.07692183084988473);
  p = fma(fma(p, z, (T)(-0.09090904578363243)), z, (T)0.1111111101539884);
  p = fma(fma(p, z, (T)(-0.142857142846703)), z, (T)0.1999999999999555);
  p = fma(p, z, (T)(-0.3333333333333333));
  return p;
}

//: quarter_pi double
INLINE T FN(quarter_pi)(bool is_low) { return (T)(is_low ? 0x1.1a62633145c07p-55 : M_PI_4); }

//: lgamma_near_two
INLINE T FN(lgamma_near_two)(T t) {
  // Of 2 + t, with t within a half.
  T p = fma((T)(-5.72865310850801e-07), t, (T)1.2159620602745015e-06);
  p = fma(fma(p, t, (T)(-1.982565620739196e-06)), t, (T)4.2553702843110484e-06);
  p = fma(fma(p, t, (T)(-9.452938473714576e-06)), t, (T)2.0535581020500523e-05);
  p = fma(fma(p, t, (T)(-4.492443535898787e-05)), t, (T)9.945371368841632e-05);
  p = fma(fma(p, t, (T)(-0.00022315489463809116)), t, (T)0.0005096698119432116);
  p = fma(fma(p, t, (T)(-0.0011927539062598581)), t, (T)0.0028905103192621994);
  p = fma(fma(p, t, (T)(-0.0073855510287714685)), t, (T)0.02058080842799012);
  p = fma(fma(p, t, (T)(-0.06735230105319759)), t, (T)0.32246703342411215);
  return fma(p, t, (T)0.42278433509846713) * t;
}

//: stirling_series
INLINE T FN(stirling_series)(T x) {
  // It serves from 8.
  T r = (T)1 / x, z = r * r, s = fma((T)(1.0 / 156), z, (T)(-691.0 / 360360));
  s = fma(fma(s, z, (T)(1.0 / 1188)), z, (T)(-1.0 / 1680));
  return fma(fma(fma(s, z, (T)(1.0 / 1260)), z, (T)(-1.0 / 360)), z, (T)(1.0 / 12)) * r;
}

//: lgamma cpu double
INLINE T FN(lgamma)(T x) {
  // Whole steps lead to 2 + t, and each changes the gamma function by a factor.
  T whole = FN(rint)(x), t = x - whole, factors = whole == (T)0 ? fma(x, x, x) : whole == (T)1 ? x : (T)1;
  for (int k = 2; k < 8; ++k) factors *= whole > (T)k ? t + (T)k : (T)1;
  I far = x >= (T)8, usual = x >= (T)0;
  T y = FN(log)(far ? x : factors);
  y = far ? fma(x - (T)0.5, y - (T)1, FN(stirling_series)(x) + (T)0.4189385332046727)
          : FN(lgamma_near_two)(t) + (whole < (T)2 ? -y : y);
  if (!FN(any_lane, I)(!usual)) return y;
  return usual ? y : FN(builtin_lgamma)(x);
}

//: tgamma cpu double
INLINE T FN(tgamma)(T x) {
  T whole = FN(rint)(x), t = x - whole, above = (T)1, below = (T)1;
  for (int k = 2; k < 16; ++k) above *= whole > (T)k ? t + (T)k : (T)1;
  for (int k = -8; k < 2; ++k) below *= whole <= (T)k ? t + (T)k : (T)1;
  T y = FN(exp)(FN(lgamma_near_two)(t)) * above / below;
  I usual = (x > (T)(-8)) & (x <= (T)16) & (below != (T)0);
  if (!FN(any_lane, I)(!usual)) return y;
  return usual ? y : FN(builtin_tgamma)(x);
}
