package sinter;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Supplier;

/** The native library, and the few classes to which arguments are reduced for it. */
final class Native {
  /** Stands for a parameter's default. */
  static final Object USUAL = new Object();

  /** The first number of a {@code long[]}, as in values.cpp. */
  private enum Tag { FLAG, INTEGER, REAL, SINGLE, TYPE, SLICE, ELLIPSIS, DEVICE }

  private static final int MAX_DEPTH = 17;

  static {
    load();
    // A driver may crash if the process ends with work queued.
    Runtime.getRuntime().addShutdownHook(new Thread(Sinter::sync, "sinter"));
  }

  private Native() {}

  private static void load() {
    String name = System.mapLibraryName("sinter_jni");
    try (InputStream library = Native.class.getResourceAsStream(name)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("this sinter.jar has no " + name + ": build it on this system");
      }
      Path folder = Files.createTempDirectory("sinter");
      Path file = folder.resolve(name);
      try {
        Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
        System.load(file.toString());
      } finally {
        file.toFile().delete();
        folder.toFile().delete();
      }
    } catch (IOException error) {
      throw new UncheckedIOException("cannot unpack " + name + " into java.io.tmpdir", error);
    }
  }

  private static native Object run(byte[] name, Object[] arguments);
  static native Array upload(int type, Object shape, Object elements, boolean isDirect, long bytes);
  static native void download(Array array, Object elements, boolean isDirect, long bytes);
  static native int type(Array array);
  static native Object[] shape(Array array);
  static native int device(Array array);
  static native Object[] devices();
  static native long newGenerator(long seed, long draws);
  static native Object[] generatorState(Generator generator, long stream);
  static native void free(long id);
  static native long counter(int which);

  static long bytesInUse() {
    return counter(3);
  }

  /** The native library calls it. */
  private static void raise(int status, byte[] message) {
    throw status == 0 ? new IllegalStateException(decoded(message))
                      : new SinterException(SinterException.Kind.values()[status - 1], decoded(message));
  }

  /** Arrays that nobody can reach may hold the memory that is missing. */
  static <T> T collecting(Supplier<T> action) {
    Resource.collectIfDue();
    try {
      return action.get();
    } catch (SinterException error) {
      if (error.kind() != SinterException.Kind.MEMORY) {
        throw error;
      }
      Resource.collect();
      return action.get();
    }
  }

  private static long[] tagged(Tag tag, long word) {
    return new long[] {tag.ordinal(), word};
  }

  static Object reduced(Object value, int depth) {
    if (value == null || value == USUAL || value instanceof Resource) {
      return value;
    } else if (value instanceof Double || value instanceof Float) {
      return tagged(
          value instanceof Float ? Tag.SINGLE : Tag.REAL, Double.doubleToRawLongBits(((Number) value).doubleValue()));
    } else if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return tagged(Tag.INTEGER, ((Number) value).longValue());
    } else if (value instanceof Boolean flag) {
      return tagged(Tag.FLAG, flag ? 1 : 0);
    } else if (value instanceof DType type) {
      return tagged(Tag.TYPE, type.ordinal());
    } else if (value instanceof Device device) {
      return tagged(Tag.DEVICE, device.number());
    } else if (value instanceof Slice part) {
      return new long[] {Tag.SLICE.ordinal(), part.start(), part.stop(), part.step()};
    } else if (value instanceof Slice.Mark) {
      return value == Slice.Mark.ELLIPSIS ? tagged(Tag.ELLIPSIS, 0) : null;
    } else if (value instanceof String text) {
      return text.getBytes(StandardCharsets.UTF_8);
    }
    Object list = value instanceof Collection<?> items ? items.toArray() : value;
    if (!list.getClass().isArray() || depth > MAX_DEPTH) {
      throw new SinterException(SinterException.Kind.TYPE,
          depth > MAX_DEPTH ? "lists are nested too deep" : "no function takes a " + value.getClass().getName());
    }
    var items = new Object[java.lang.reflect.Array.getLength(list)];
    Arrays.setAll(items, i -> reduced(java.lang.reflect.Array.get(list, i), depth + 1));
    return items;
  }

  static String decoded(Object utf8) {
    return new String((byte[]) utf8, StandardCharsets.UTF_8);
  }

  static long word(Object one) {
    return ((long[]) one)[0];
  }

  static long[] words(Object[] all) {
    return Arrays.stream(all).mapToLong(Native::word).toArray();
  }

  // A call with a value for each parameter, by the kind of its result.

  static Object call(String name, Object[] arguments) {
    return collecting(() -> run(name.getBytes(StandardCharsets.UTF_8), (Object[]) reduced(arguments, 0)));
  }

  static void update(String name, Object[] arguments) {
    if (arguments[0] == null) {
      throw new NullPointerException(name + ": there is no array to write to");
    }
    call(name, arguments);
  }

  static Array array(String name, Object[] arguments) {
    if (call(name, arguments) instanceof Array array) {
      return array;
    }
    throw new SinterException(
        SinterException.Kind.TYPE, name + ": it gives several arrays for these arguments, and in Java just one");
  }

  static Array[] arrays(String name, Object[] arguments) {
    Object result = call(name, arguments);
    return result instanceof Object[] all ? Arrays.copyOf(all, all.length, Array[].class)
                                          : new Array[] {(Array) result};
  }

  static long integer(String name, Object[] arguments) {
    return word(call(name, arguments));
  }

  static boolean flag(String name, Object[] arguments) {
    return integer(name, arguments) != 0;
  }

  static long[] integers(String name, Object[] arguments) {
    return words((Object[]) call(name, arguments));
  }

  static String text(String name, Object[] arguments) {
    return decoded(call(name, arguments));
  }

  static String[] texts(String name, Object[] arguments) {
    return Arrays.stream((Object[]) call(name, arguments)).map(Native::decoded).toArray(String[] ::new);
  }
}
