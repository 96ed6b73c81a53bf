package sinter;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Frees, when it is closed, every array that its thread has made within it. Scopes nest. What was computed from a freed
 * array stays whole.
 */
public final class Scope implements AutoCloseable {
  private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

  private final Scope outer = INNERMOST.get();
  private final Thread owner = Thread.currentThread();
  private final Set<Resource.Claim> claims = new LinkedHashSet<>();
  private int pruneAt = 1024;
  private boolean isClosed;

  /** Opens one on this thread. */
  public Scope() {
    INNERMOST.set(this);
  }

  static void adopt(Resource.Claim claim) {
    Scope scope = INNERMOST.get();
    if (scope != null) {
      scope.add(claim);
    }
  }

  private void add(Resource.Claim claim) {
    claims.add(claim);
    if (claims.size() >= pruneAt) {
      claims.removeIf(each -> each.isFreed);
      pruneAt = 1024 + 2 * claims.size();
    }
  }

  private void checkThread() {
    if (Thread.currentThread() != owner) {
      throw new IllegalStateException("a scope belongs to the thread that opened it");
    }
  }

  /** Hands an array on to the enclosing scope, or with none to the collector; and returns it. */
  public Array keep(Array array) {
    checkThread();
    if (claims.remove(array.claim) && outer != null) {
      outer.add(array.claim);
    }
    return array;
  }

  /** Frees its arrays, and those of any scope that was left open within it. */
  @Override
  public void close() {
    checkThread();
    while (!isClosed) {
      Scope innermost = INNERMOST.get();
      INNERMOST.set(innermost.outer);
      innermost.isClosed = true;
      innermost.claims.forEach(Resource.Claim::free);
      innermost.claims.clear();
    }
  }
}
