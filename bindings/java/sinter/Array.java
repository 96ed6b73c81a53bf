package sinter;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * A row-major array on a device. Operations on it are recorded, and run when a result is needed. A slice is a value and
 * no view: a write changes only the array that it is made through. Threads may share arrays.
 *
 * <p>Using one that has been freed is an {@link IllegalStateException}.
 */
public final class Array extends Operations implements AutoCloseable {
  /** The native library calls it. */
  private Array(long id) {
    super(id);
    Scope.adopt(claim);
  }

  private static Array upload(DType type, Object elements, long bytes, long[] shape) {
    Object extents = Native.reduced(shape.length > 0 ? shape : new long[] {bytes / type.bytes()}, 0);
    return Native.collecting(() -> Native.upload(type.ordinal(), extents, elements, elements instanceof Buffer, bytes));
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(boolean[] values, long... shape) {
    return upload(DType.BOOL, values, values.length, shape);
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(byte[] values, long... shape) {
    return upload(DType.INT8, values, values.length, shape);
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(short[] values, long... shape) {
    return upload(DType.INT16, values, (long) values.length * Short.BYTES, shape);
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(int[] values, long... shape) {
    return upload(DType.INT32, values, (long) values.length * Integer.BYTES, shape);
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(long[] values, long... shape) {
    return upload(DType.INT64, values, (long) values.length * Long.BYTES, shape);
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(float[] values, long... shape) {
    return upload(DType.FLOAT32, values, (long) values.length * Float.BYTES, shape);
  }

  /** A copy of the values, in the given shape, or else on one axis. */
  public static Array of(double[] values, long... shape) {
    return upload(DType.FLOAT64, values, (long) values.length * Double.BYTES, shape);
  }

  /** A copy of a buffer's remaining elements, of the buffer's own type. Its position stays. */
  public static Array of(Buffer values, long... shape) {
    return of(Buffers.view(values).type(), values, shape);
  }

  /** The same bytes as elements of any type, such as {@code UINT8} or {@code COMPLEX64}. */
  public static Array of(DType type, Buffer values, long... shape) {
    Buffers.View<?> view = Buffers.view(values);
    checkOrder(values, type);
    Object elements = Buffers.isNative(values) ? values.slice() : view.copy(values.remaining());
    return upload(type, elements, (long) values.remaining() * view.type().bytes(), shape);
  }

  private static void checkOrder(Buffer buffer, DType type) {
    if (buffer instanceof ByteBuffer bytes && type.bytes() > 1 && bytes.order() != ByteOrder.nativeOrder()) {
      throw new SinterException(SinterException.Kind.VALUE,
          "the bytes of " + type + " need order(ByteOrder.nativeOrder()), or a typed buffer");
    }
  }

  /** The element type. */
  public DType dtype() {
    return DType.values()[Native.type(this)];
  }

  /** The extent of each axis. */
  public long[] shape() {
    return Native.words(Native.shape(this));
  }

  /** The count of axes. */
  public int ndim() {
    return shape().length;
  }

  /** The count of elements. */
  public long size() {
    return Arrays.stream(shape()).reduce(1, Math::multiplyExact);
  }

  /** Where it lives. */
  public Device device() {
    return Device.all().get(Native.device(this));
  }

  /** NumPy's {@code a[...]}, with integers, {@link Slice}, {@link Slice.Mark}, arrays of indices and masks. */
  public Array get(Object... subscripts) {
    return subscript(subscripts);
  }

  /** NumPy's {@code a[...] = value}, where the value is an array or a number. */
  public void set(Object value, Object... subscripts) {
    Native.update("assign", new Object[] {this, value, subscripts});
  }

  private void download(Object elements, long bytes) {
    Native.collecting(() -> {
      Native.download(this, elements, elements instanceof Buffer, bytes);
      return null;
    });
  }

  /** Waits for the elements, converted as by {@code astype}. */
  private <T> T elements(DType type, IntFunction<T> allocate) {
    long count = size();
    if (count > Integer.MAX_VALUE - 8) {
      throw new SinterException(
          SinterException.Kind.SHAPE, count + " elements are too many for one Java array: read slices");
    }
    T elements = allocate.apply((int) count);
    try (Array converted = astype(type)) {
      converted.download(elements, count * type.bytes());
    }
    return elements;
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public boolean[] toBooleanArray() {
    return elements(DType.BOOL, boolean[] ::new);
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public byte[] toByteArray() {
    return elements(DType.INT8, byte[] ::new);
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public short[] toShortArray() {
    return elements(DType.INT16, short[] ::new);
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public int[] toIntArray() {
    return elements(DType.INT32, int[] ::new);
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public long[] toLongArray() {
    return elements(DType.INT64, long[] ::new);
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public float[] toFloatArray() {
    return elements(DType.FLOAT32, float[] ::new);
  }

  /** Waits for the elements, in row-major order, converted as by {@code astype}. */
  public double[] toDoubleArray() {
    return elements(DType.FLOAT64, double[] ::new);
  }

  /** Waits for the elements, and puts them into a buffer of their type, or of bytes. Its position moves past them. */
  public void copyTo(Buffer buffer) {
    Buffers.View<?> view = Buffers.view(buffer);
    long bytes = size() * dtype().bytes();
    long count = bytes / view.type().bytes();
    checkOrder(buffer, dtype());
    if (buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    } else if (view.type() != dtype() && view.type() != DType.INT8) {
      throw new SinterException(
          SinterException.Kind.TYPE, "copyTo: the buffer holds " + view.type() + ", and the array " + dtype());
    } else if (count > buffer.remaining()) {
      throw new SinterException(
          SinterException.Kind.SHAPE, "copyTo: it needs room for " + count + ", and has it for " + buffer.remaining());
    } else if (Buffers.isNative(buffer)) {
      download(buffer.slice(), bytes);
    } else {
      view.fill((int) count, elements -> download(elements, bytes));
    }
    buffer.position(buffer.position() + (int) count);
  }

  private Array checkedAsOne() {
    if (size() != 1) {
      throw new SinterException(
          SinterException.Kind.SHAPE, "an array of shape " + Arrays.toString(shape()) + " is not one number");
    }
    return this;
  }

  /** Waits for the only element. */
  public double doubleValue() {
    return dtype() == DType.FLOAT32 ? floatValue() : checkedAsOne().toDoubleArray()[0];
  }

  /** Waits for the only element. */
  public float floatValue() {
    return checkedAsOne().toFloatArray()[0];
  }

  /** Waits for the only element. */
  public long longValue() {
    return checkedAsOne().toLongArray()[0];
  }

  /** Waits for the only element. */
  public boolean booleanValue() {
    return checkedAsOne().toBooleanArray()[0];
  }

  /** Waits for the elements, and shows them as NumPy prints them. */
  @Override
  public String toString() {
    return claim.isFreed ? "(a freed array)" : arrayStr();
  }

  /** Frees it now. What was computed from it stays whole. */
  @Override
  public void close() {
    claim.free();
  }
}
