import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import sinter.Array;
import sinter.DType;
import sinter.Device;
import sinter.Generator;
import sinter.Linalg;
import sinter.Scope;
import sinter.Sinter;
import sinter.SinterException;
import sinter.Slice;

/** The jar, against plain Java. It ends with work queued, by the way that its argument names. */
@SuppressWarnings("try")
final class ArrayTest {
  private static void same(Object got, Object want) {
    if (!Objects.deepEquals(got, want)) {
      throw new AssertionError(Arrays.deepToString(new Object[] {got, want}));
    }
  }

  private static void fails(Class<? extends RuntimeException> kind, String cause, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException error) {
      same(error.getClass(), kind);
      same(String.valueOf(error.getMessage()).contains(cause) ? cause : error.getMessage(), cause);
      return;
    }
    throw new AssertionError("no error of " + cause);
  }

  private static Array matrix() {
    return Array.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3);
  }

  private static void operations() {
    Array a = matrix();
    same(a.shape(), new long[] {2, 3});
    same(a.multiply(0.5).add(a).dtype(), DType.FLOAT32);
    same(Sinter.subtract(1, a).toIntArray(), new int[] {0, -1, -2, -3, -4, -5});
    same(a.sum(0).toFloatArray(), new float[] {5, 7, 9});
    same(a.sum(new long[] {1}, null, true).shape(), new long[] {2, 1});
    same(a.matmul(a.transpose()).toLongArray(), new long[] {14, 32, 32, 77});
    same(a.get(-1, Slice.ALL.by(-2), Slice.Mark.NEW_AXIS).toString(), "[[6.]\n [4.]]");
    same(a.get(a.greater(4)).toDoubleArray(), new double[] {5, 6});
    same(a.topK(1)[1].toLongArray(), new long[] {2, 2});
    same(Sinter.where(a.less(3), a, 0).sum().longValue(), 3L);
    same(Linalg.solve(Sinter.eye(2).multiply(2), Array.of(new double[] {2, 8})).toDoubleArray(), new double[] {1, 4});
    Array before = a.copy();
    a.set(0, Slice.Mark.ELLIPSIS, Slice.from(1));
    same(a.toShortArray(), new short[] {1, 0, 0, 4, 0, 0});
    same(before.arrayEqual(matrix()), true);
    same(a.device(), Device.current());
  }

  private static void buffers() {
    for (ByteOrder order : new ByteOrder[] {ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN}) {
      for (ByteBuffer bytes : new ByteBuffer[] {ByteBuffer.allocate(32), ByteBuffer.allocateDirect(32)}) {
        FloatBuffer floats = bytes.order(order).asFloatBuffer().put(9);
        matrix().copyTo(floats);
        same(new float[] {floats.get(0), floats.get(1), floats.get(6), floats.position()}, new float[] {9, 1, 6, 7});
        same(Array.of(floats.flip().position(5).asReadOnlyBuffer()).toFloatArray(), new float[] {5, 6});
        fails(SinterException.class, "room for 6", () -> matrix().copyTo(floats));
      }
    }
    same(Array.of(DType.UINT8, ByteBuffer.wrap(new byte[] {-1})).longValue(), 255L);
    same(Array.of(new boolean[] {true, false}).logicalNot().toBooleanArray(), new boolean[] {false, true});
    same(Array.of(new long[0]).toLongArray(), new long[0]);
    fails(SinterException.class, "nativeOrder", () -> Array.of(DType.FLOAT32, ByteBuffer.allocate(4)));
    fails(SinterException.class, "takes 12 bytes, not 8", () -> Array.of(new int[2], 3));
  }

  private static void draws() {
    same(new Generator(0).bits(1).longValue(), 0x6627e8d5L); // Random123's published answer
    var rng = new Generator(-5);
    rng.normal(DType.FLOAT32, 3);
    var restored = new Generator(rng.state());
    same(rng.integers(null, new long[] {8}, 3, 9).toLongArray(),
        restored.integers(DType.INT64, new long[] {8}, 3, 9).toLongArray());
    same(rng.state(), new Generator.State(-5, 2));
  }

  private static void errors() {
    fails(SinterException.class, "(2, 3) and (3, 2) do not broadcast", () -> matrix().add(matrix().transpose()));
    fails(SinterException.class, "not None", () -> matrix().add(null));
    fails(SinterException.class, "java.lang.Object", () -> matrix().get(new Object()));
    fails(SinterException.class, "\uD83D\uDE00.npy", () -> Sinter.load("\uD83D\uDE00.npy"));
    fails(SinterException.class, "not one number", () -> matrix().doubleValue());
    fails(SinterException.class, "too many", () -> Sinter.ones(1L << 40).toByteArray());
  }

  /** Java needs its own handlers of signals for this, and a driver may take them. */
  private static void signals() {
    fails(ArithmeticException.class, "zero", () -> same(1 / (matrix().ndim() - 2), null));
  }

  private static void scopes() {
    Array freed;
    Array kept;
    long before = Sinter.stats().bytesInUse();
    try (var outer = new Scope()) {
      try (var inner = new Scope()) {
        freed = Array.of(new float[1000]);
        kept = inner.keep(freed.add(1).sum());
      }
      same(kept.floatValue(), 1000f);
    }
    same(Sinter.stats().bytesInUse() <= before, true);
    fails(IllegalStateException.class, "freed", () -> freed.add(1));
    fails(IllegalStateException.class, "freed", () -> matrix().add(kept));
    fails(IllegalStateException.class, "freed", kept::shape);
    kept.close();
  }

  private static void threads() throws InterruptedException {
    Array pending = matrix().add(1);
    Array written = Sinter.zeros(8);
    var workers = IntStream.range(0, 8)
                      .mapToObj(i -> new Thread(() -> written.set(pending.multiply(i).sum().doubleValue(), i)))
                      .toList();
    workers.forEach(Thread::start);
    for (Thread worker : workers) {
      worker.join();
    }
    same(written.toIntArray(), IntStream.range(0, 8).map(i -> 27 * i).toArray());
  }

  private static long residentKilobytesAfter(int count) throws Exception {
    Array base = matrix();
    for (int i = 0; i < count; ++i) {
      same((i % 50 == 0 ? Array.of(new float[1000]) : base.add(i)).dtype(), DType.FLOAT32);
    }
    return 4 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
  }

  /** With no scope, and so by the cleaner alone. */
  private static void memory() throws Exception {
    long before = residentKilobytesAfter(200_000);
    long growth = residentKilobytesAfter(1_000_000) - before;
    same(growth < 30_000 ? 0 : growth, 0L);
    same(Sinter.stats().peakBytes() < 8_000_000, true);
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("return")) {
      operations();
      buffers();
      draws();
      errors();
      signals();
      scopes();
      threads();
      memory();
    }
    Sinter.eval(Sinter.arange(4e6).sin());
    if (arguments[0].equals("exit")) {
      System.exit(0);
    }
  }
}
