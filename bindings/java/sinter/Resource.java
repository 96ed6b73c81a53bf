package sinter;

import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Something in the native library, which is freed at the latest when this object has become unreachable. */
abstract class Resource {
  private static final Cleaner CLEANER = Cleaner.create();
  // A collection takes some milliseconds, which is little beside making this many arrays, or filling this much memory.
  private static final long LEAST_COUNT = 1 << 14;
  private static final long LEAST_BYTES = 256L << 20;

  private static final AtomicLong COUNT = new AtomicLong();
  private static volatile long countLimit = LEAST_COUNT;
  private static volatile long bytesLimit = LEAST_BYTES;

  /** The right to free it. It does not keep the object reachable. */
  static final class Claim implements Runnable {
    private final long id;
    private Cleaner.Cleanable cleanable;
    volatile boolean isFreed;

    private Claim(long id) {
      this.id = id;
    }

    /** The cleaner sees to it that this runs once. */
    @Override
    public void run() {
      isFreed = true;
      Native.free(id);
      COUNT.decrementAndGet();
    }

    void free() {
      cleanable.clean();
    }
  }

  /** The native library reads it. */
  final long id;
  final Claim claim;

  Resource(long id) {
    this.id = id;
    claim = new Claim(id);
    claim.cleanable = CLEANER.register(this, claim);
    COUNT.incrementAndGet();
  }

  /** The collector does not see native memory, so it is called whenever that has doubled. */
  static void collectIfDue() {
    if (COUNT.get() > countLimit || Native.bytesInUse() > bytesLimit) {
      collect();
    }
  }

  static void collect() {
    var cleaned = new CountDownLatch(1);
    CLEANER.register(new Object(), cleaned::countDown);
    System.gc();
    try {
      // The cleaner keeps no order, so this also waits until it has come to rest.
      cleaned.await(100, TimeUnit.MILLISECONDS);
      for (long before = Long.MAX_VALUE; COUNT.get() < before;) {
        before = COUNT.get();
        Thread.sleep(1);
      }
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
    countLimit = Math.max(LEAST_COUNT, 2 * COUNT.get());
    bytesLimit = Math.max(LEAST_BYTES, 2 * Native.bytesInUse());
  }
}
