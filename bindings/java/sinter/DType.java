package sinter;

/** An array's element type. Java has no unsigned numbers, so those come as the signed ones with the same bits. */
public enum DType {
  BOOL(1),
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  UINT8(1),
  UINT16(2),
  UINT32(4),
  UINT64(8),
  FLOAT32(4),
  FLOAT64(8),
  FLOAT16(2),
  COMPLEX64(8),
  COMPLEX128(16);

  private final int bytes;

  DType(int bytes) {
    this.bytes = bytes;
  }

  /** The size of an element. */
  public int bytes() {
    return bytes;
  }
}
