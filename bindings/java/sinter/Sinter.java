package sinter;

/**
 * NumPy's functions. An {@code Object} is an array, a number, or a Java array of those; and {@code null} is Python's
 * {@code None}. Those that begin with an array are also its methods.
 */
public final class Sinter extends Functions {
  private Sinter() {}

  /** Kernels launched, built and loaded from disk; and device memory in use, at its peak and kept for reuse. */
  public record Stats(long launches, long compiles, long diskHits, long bytesInUse, long peakBytes, long bytesPooled) {}

  /** The counters of the whole process. */
  public static Stats stats() {
    return new Stats(Native.counter(0), Native.counter(1), Native.counter(2), Native.bytesInUse(), Native.counter(4),
        Native.counter(5));
  }
}
