package sinter;

/** Any error of sinter's. After one, every existing array is still usable. */
public final class SinterException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What was wrong. */
  public enum Kind { VALUE, TYPE, SHAPE, AXIS, INDEX, OVERFLOW, LINALG, DEVICE, MEMORY, BUILD, FILE, INTERNAL }

  private final Kind kind;

  SinterException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** What was wrong. */
  public Kind kind() {
    return kind;
  }
}
