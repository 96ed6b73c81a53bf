// Elementary functions for CPUs that are made of those in cpu_math.cl and cpu_doubles.cl, for floats and doubles alike.

//: log1p cpu
INLINE T FN(log1p)(T x) {
  // The second term is what the sum has rounded away.
  T sum = (T)1 + x, y = FN(log)(sum);
  return sum == (T)1 ? x : (sum > (T)0) & (sum < (T)INFINITY) ? y + (x - (sum - (T)1)) / sum : y;
}

//: sinh cpu
INLINE T FN(sinh)(T x) {
  // Far out it is e^(x - 2) times e^2 / 2, which overflows only where the result does.
  T a = fabs(x);
  I far = a > (T)80;
  T e = FN(expm1)(far ? a - (T)2 : a);
  return FN(with_sign)(far ? e * ((T)0.5f * FN(exp)((T)2)) : (T)0.5f * (e + e / (e + (T)1)), x);
}

//: cosh cpu
INLINE T FN(cosh)(T x) {
  T a = fabs(x);
  I far = a > (T)80;
  T e = FN(exp)(far ? a - (T)2 : a);
  return far ? e * ((T)0.5f * FN(exp)((T)2)) : fma((T)0.5f, e, (T)0.5f / e);
}

//: asinh cpu
INLINE T FN(asinh)(T x) {
  T a = fabs(x);
  I far = a > (T)0x1p60f;
  T y = FN(log1p)(far ? a : a + a * a / ((T)1 + sqrt(fma(a, a, (T)1))));
  return FN(with_sign)(far ? y + FN(log)((T)2) : y, x);
}

//: acosh cpu
INLINE T FN(acosh)(T x) {
  T t = x - (T)1;
  I far = x > (T)0x1p60f;
  T y = FN(log1p)(far ? x : t + sqrt(fma(t, t, t + t)));
  return x < (T)1 ? (T)NAN : far ? y + FN(log)((T)2) : y;
}

//: atanh cpu
INLINE T FN(atanh)(T x) {
  T a = fabs(x);
  return a > (T)1 ? (T)NAN : FN(with_sign)((T)0.5f * FN(log1p)((a + a) / ((T)1 - a)), x);
}

//: angle_of
INLINE T FN(angle_of)(T y, T x) {
  // For y >= 0, unless both are 0 or their sum overflows. It turns by whole eighths to within half of one.
  T a = fabs(x);
  I is_steep = y > a;
  T least = is_steep ? a : y, most = is_steep ? y : a;
  I is_slanted = least > (T)0.41421356f * most;
  T t = (is_slanted ? least - most : least) / (is_slanted ? least + most : most), z = t * t;
  T rest = fma(FN(atan_series)(z) * z, t, t), eighths = is_slanted ? (T)1 : is_steep ? (T)2 : (T)0;
  rest = is_steep != (x < (T)0) ? -rest : rest;
  eighths = x < (T)0 ? (T)4 - eighths : eighths;
  return fma(eighths, FN(quarter_pi)(false), fma(eighths, FN(quarter_pi)(true), rest));
}

//: atan cpu
INLINE T FN(atan)(T x) { return FN(with_sign)(FN(angle_of)(fabs(x), (T)1), x); }

//: atan2 cpu
INLINE T FN(atan2)(T y, T x) {
  T angle = FN(with_sign)(FN(angle_of)(fabs(y), x), y), sum = fabs(x) + fabs(y);
  I usual = (sum > (T)0) & (sum < (T)INFINITY);
  if (!FN(any_lane, I)(!usual)) return angle;
  return usual ? angle : FN(builtin_atan2)(y, x);
}

//: asin cpu
INLINE T FN(asin)(T x) { return FN(with_sign)(FN(angle_of)(fabs(x), sqrt(fma(-x, x, (T)1))), x); }

//: acos cpu
INLINE T FN(acos)(T x) { return FN(angle_of)(sqrt(fma(-x, x, (T)1)), x); }

//: rint cpu
INLINE T FN(rint)(T x) {
  // Numbers from `whole` on have no fraction, so the sum rounds.
  T a = fabs(x), whole = (T)(BITS == 64 ? 0x1p52f : 0x1p23f);
  return FN(with_sign)(a < whole ? (a + whole) - whole : a, x);
}

//: floor cpu
INLINE T FN(floor)(T x) {
  T near = FN(rint)(x);
  return near > x ? near - (T)1 : near;
}

//: ceil cpu
INLINE T FN(ceil)(T x) { return -FN(floor)(-x); }

//: trunc cpu
INLINE T FN(trunc)(T x) { return FN(with_sign)(FN(floor)(fabs(x)), x); }
