package sinter;

/** Python's {@code start:stop:step}, for {@link Array#get}. Negative ends count from the end. */
public record Slice(long start, long stop, long step) {
  /** An end that is left out. */
  public static final long OPEN = Long.MIN_VALUE;
  /** A whole axis. */
  public static final Slice ALL = new Slice(OPEN, OPEN, 1);

  /** The subscripts that take no part of an axis. */
  public enum Mark { NEW_AXIS, ELLIPSIS }

  /** {@code start:stop}. */
  public static Slice of(long start, long stop) {
    return new Slice(start, stop, 1);
  }

  /** {@code start:}. */
  public static Slice from(long start) {
    return of(start, OPEN);
  }

  /** {@code :stop}. */
  public static Slice to(long stop) {
    return of(OPEN, stop);
  }

  /** The same ends, with another step. */
  public Slice by(long other) {
    return new Slice(start, stop, other);
  }
}
