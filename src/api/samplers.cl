// Samplers that reject, and so take a count of steps that array code cannot know. REAL is float or double. Each element
// has a Philox word of its own, which seeds SplitMix64 for its tries. Every loop is bounded, so that no input can hang it.

static inline REAL next_uniform_REAL(ulong* state) {
  ulong z = *state += 0x9E3779B97F4A7C15UL;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9UL;
  z = (z ^ z >> 27) * 0x94D049BB133111EBUL;
  z ^= z >> 31;
  // Never 0 or 1.
  return sizeof(REAL) == 4 ? ((int)(z >> 41) + (REAL)0.5f) * 0x1p-23f : ((long)(z >> 12) + (REAL)0.5f) * 0x1p-52f;
}

// Marsaglia and Tsang's method, for a shape of at least 1.
static inline REAL large_gamma_REAL(ulong* state, REAL shape) {
  const REAL d = shape - (REAL)1 / 3, c = rsqrt(9 * d);
  for (int tries = 0; tries < 100; ++tries) {
    const REAL radius = sqrt(-2 * log(next_uniform_REAL(state)));
    const REAL x = radius * cospi(2 * next_uniform_REAL(state)), t = c * x, u = next_uniform_REAL(state);
    if (t <= -1) continue;
    if (u < 1 - 0.0331f * x * x * x * x || log(u) < x * x / 2 + d * (3 * (log1p(t) - t) - t * t * (3 + t)))
      return d + d * t * (3 + t * (3 + t));
  }
  return d;
}

// A smaller shape is a larger one times a factor, which may be too small to hold but for its logarithm.
static inline REAL gamma_with_log_factor_REAL(ulong* state, REAL shape, REAL* log_factor) {
  *log_factor = shape < 1 ? log(next_uniform_REAL(state)) / shape : 0;
  return large_gamma_REAL(state, shape < 1 ? shape + 1 : shape);
}

static inline REAL sample_gamma_REAL(ulong state, REAL shape, REAL scale) {
  REAL log_factor;
  const REAL value = gamma_with_log_factor_REAL(&state, shape, &log_factor);
  return scale * (shape < 1 ? value * exp(log_factor) : value);
}

static inline REAL sample_log_gamma_REAL(ulong state, REAL shape, REAL unused) {
  REAL log_factor;
  const REAL value = gamma_with_log_factor_REAL(&state, shape, &log_factor);
  return log(value) + log_factor;
}

static inline REAL sample_beta_REAL(ulong state, REAL a, REAL b) {
  REAL log_x, log_y;
  const REAL x = gamma_with_log_factor_REAL(&state, a, &log_x), y = gamma_with_log_factor_REAL(&state, b, &log_y);
  return x / (x + (log_x == log_y ? y : y * exp(log_y - log_x)));
}

// log(k!) less Stirling's approximation of it.
static inline REAL stirling_rest_REAL(REAL k) {
  if (k < 16) return lgamma(k + 1) - (k * log(k) - k + log(6.2831853f * k) / 2);
  return (1 - (1 - (REAL)2 / 7 / (k * k)) / (30 * k * k)) / (12 * k);
}

// The logarithm of Poisson's probability, in a form whose terms do not cancel for a large mean.
static inline REAL log_poisson_REAL(REAL k, REAL mean) {
  if (k == 0) return -mean;
  return (k - mean) - k * log1p((k - mean) / mean) - log(6.2831853f * k) / 2 - stirling_rest_REAL(k);
}

// For a small mean by inversion, and else by Hoermann's transformed rejection.
static inline REAL sample_poisson_REAL(ulong state, REAL mean, REAL unused) {
  if (!(mean >= 10)) {
    REAL rest = next_uniform_REAL(&state), term = exp(-mean), k = 0;
    for (; rest > term && term > 0x1p-60f * rest && k < 100; term *= mean / ++k) rest -= term;
    return rest > term ? floor(mean) : k;
  }
  const REAL b = 0.931f + 2.53f * sqrt(mean), a = -0.059f + 0.02483f * b;
  for (int tries = 0; tries < 100; ++tries) {
    const REAL u = next_uniform_REAL(&state) - 0.5f, v = next_uniform_REAL(&state), edge = 0.5f - fabs(u);
    const REAL k = floor((2 * a / edge + b) * u + mean + 0.43f);
    if (edge >= 0.07f && v <= 0.9277f - 3.6224f / (b - 2)) return k;
    if (k >= 0 && log(v * (1.1239f + 1.1328f / (b - 3.4f)) / (a / (edge * edge) + b)) <= log_poisson_REAL(k, mean)) return k;
  }
  return floor(mean);
}

static inline REAL rare_binomial_REAL(ulong state, REAL n, REAL p) {
  const REAL mean = n * p;
  if (!(mean >= 10)) {
    REAL rest = next_uniform_REAL(&state), term = exp(n * log1p(-p)), k = 0;
    for (; rest > term && term > 0x1p-60f * rest && k < 100; ++k) {
      rest -= term;
      term *= (n - k) / (k + 1) * p / (1 - p);
    }
    return rest > term ? floor(mean) : k;
  }
  const REAL spread = sqrt(mean * (1 - p)), b = 1.15f + 2.53f * spread, a = -0.0873f + 0.0248f * b + 0.01f * p;
  const REAL mode = floor((n + 1) * p);
  for (int tries = 0; tries < 100; ++tries) {
    const REAL u = next_uniform_REAL(&state) - 0.5f, v = next_uniform_REAL(&state), edge = 0.5f - fabs(u);
    const REAL k = floor((2 * a / edge + b) * u + mean + 0.5f);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07f && v <= 0.92f - 4.2f / b) return k;
    // A binomial probability is in proportion to the product of two Poisson ones.
    const REAL log_ratio = log_poisson_REAL(k, mean) - log_poisson_REAL(mode, mean) + log_poisson_REAL(n - k, n - mean) -
                           log_poisson_REAL(n - mode, n - mean);
    if (log(v * (2.83f + 5.1f / b) * spread / (a / (edge * edge) + b)) <= log_ratio) return k;
  }
  return mode;
}

static inline REAL sample_binomial_REAL(ulong state, REAL n, REAL p) {
  const REAL rare = rare_binomial_REAL(state, n, fmin(p, 1 - p));
  return p <= 0.5f ? rare : n - rare;
}
