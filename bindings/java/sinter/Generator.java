package sinter;

/**
 * Random arrays from Philox4x32-10. A draw is lazy, and is that of C++ and Python with the same seed. A null type is
 * the usual one for the draw. Threads may share a generator.
 */
public final class Generator extends Draws {
  /** All that later draws depend on. */
  public record State(long seed, long draws) {}

  /** One that has drawn nothing. */
  public Generator(long seed) {
    this(new State(seed, 0));
  }

  /** One that goes on from a state. */
  public Generator(State state) {
    super(Native.newGenerator(state.seed(), state.draws()));
  }

  /** Where it stands. */
  public State state() {
    Object[] words = Native.generatorState(this, 0);
    return new State(Native.word(words[0]), Native.word(words[1]));
  }

  /** One that is independent of this one, and of its other streams. */
  public Generator stream(long number) {
    return new Generator(Native.word(Native.generatorState(this, number)[2]));
  }
}
