import sinter.Array;
import sinter.DType;
import sinter.Images;
import sinter.SinterException;

/** Finds a picture's edges: {@code java -cp build/java/sinter.jar examples/java/Edges.java photo.jpg edges.png}. */
final class Edges {
  public static void main(String[] arguments) {
    if (arguments.length != 2) {
      System.err.println("usage: Edges picture edges.png");
      System.exit(2);
    }
    try {
      Array gray = Images.gray(Images.convert(Images.read(arguments[0]), DType.FLOAT32));
      Array slope = Images.sobel(Images.gaussian(gray, 1.5));
      Images.write(arguments[1], Images.convert(slope.divide(slope.max()), DType.UINT8));
    } catch (SinterException error) {
      System.err.println(error.getMessage());
      System.exit(1);
    }
  }
}
