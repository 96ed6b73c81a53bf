package sinter;

import java.util.ArrayList;
import java.util.List;

/** An OpenCL device. Its number is the one by which {@code SINTER_DEVICE} names it. */
public record Device(int number, String name, boolean isGpu) {
  /** Every device of every platform. */
  public static List<Device> all() {
    var all = new ArrayList<Device>();
    for (Object each : Native.devices()) {
      var row = (Object[]) each;
      all.add(new Device(all.size(), Native.decoded(row[0]), Native.word(row[1]) != 0));
    }
    return List.copyOf(all);
  }

  /** Where new arrays live, unless a function is given a device. */
  public static Device current() {
    return all().get(Native.device(null));
  }
}
