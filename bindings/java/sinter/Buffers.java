package sinter;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** What NIO's buffers have in common, but do not declare. */
final class Buffers {
  /** The element type and the byte order, a Java array with room for the remaining elements, and bulk copies. */
  record View<T>(DType type, ByteOrder order, IntFunction<T> allocate, Consumer<T> get, Consumer<T> put) {
    T copy(int count) {
      T elements = allocate.apply(count);
      get.accept(elements);
      return elements;
    }

    void fill(int count, Consumer<T> source) {
      T elements = allocate.apply(count);
      source.accept(elements);
      put.accept(elements);
    }
  }

  private Buffers() {}

  /** It has a position of its own. */
  static View<?> view(Buffer buffer) {
    if (buffer.duplicate() instanceof ByteBuffer own) {
      return new View<byte[]>(DType.INT8, ByteOrder.nativeOrder(), byte[] ::new, own::get, own::put);
    } else if (buffer.duplicate() instanceof ShortBuffer own) {
      return new View<short[]>(DType.INT16, own.order(), short[] ::new, own::get, own::put);
    } else if (buffer.duplicate() instanceof IntBuffer own) {
      return new View<int[]>(DType.INT32, own.order(), int[] ::new, own::get, own::put);
    } else if (buffer.duplicate() instanceof LongBuffer own) {
      return new View<long[]>(DType.INT64, own.order(), long[] ::new, own::get, own::put);
    } else if (buffer.duplicate() instanceof FloatBuffer own) {
      return new View<float[]>(DType.FLOAT32, own.order(), float[] ::new, own::get, own::put);
    } else if (buffer.duplicate() instanceof DoubleBuffer own) {
      return new View<double[]>(DType.FLOAT64, own.order(), double[] ::new, own::get, own::put);
    }
    throw new SinterException(SinterException.Kind.TYPE, "a buffer of characters holds no numbers");
  }

  /** Whether the native library can use its memory as it is. */
  static boolean isNative(Buffer buffer) {
    return buffer.isDirect() && view(buffer).order() == ByteOrder.nativeOrder();
  }
}
