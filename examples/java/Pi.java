import sinter.Array;
import sinter.DType;
import sinter.Generator;
import sinter.Scope;

/** Estimates pi: {@code java -cp build/java/sinter.jar examples/java/Pi.java}. */
final class Pi {
  @SuppressWarnings("try") // a scope is never named again
  public static void main(String[] arguments) {
    try (var scope = new Scope()) {
      var rng = new Generator(42);
      Array x = rng.uniform(DType.FLOAT32, 1 << 24);
      Array y = rng.uniform(DType.FLOAT32, 1 << 24);
      System.out.println(4 * x.multiply(x).add(y.multiply(y)).less(1).mean().doubleValue());
    }
  }
}
