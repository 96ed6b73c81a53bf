// Work-group functions for OpenCL C 1.2: #include <sinter/group.cl>
//
// They take int, uint, long, ulong, float and double, in groups of any size and shape. Every item of the group must
// make the same calls. `scratch` has an element for each item, and may be used again as soon as a call returns.

#pragma once

#define SINTER_GROUP_FUNCTION static inline __attribute__((overloadable, always_inline))

/// The item's place in its group, and the count of items, over all three dimensions.
SINTER_GROUP_FUNCTION uint group_item(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
SINTER_GROUP_FUNCTION uint group_items(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// Every item gets the result. Each round folds the upper half of what is left onto the lower.
#define SINTER_GROUP_REDUCTION(T, name, joined)                                                                \
  SINTER_GROUP_FUNCTION T name(T a, local T* scratch) {                                                        \
    const uint item = group_item();                                                                            \
    scratch[item] = a;                                                                                         \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
    for (uint left = group_items(); left > 1; left = (left + 1) / 2) {                                         \
      if (item < left / 2) {                                                                                   \
        const T b = scratch[item + (left + 1) / 2];                                                            \
        scratch[item] = a = joined;                                                                            \
      }                                                                                                        \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    }                                                                                                          \
    a = scratch[0];                                                                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
    return a;                                                                                                  \
  }

#define SINTER_GROUP_FUNCTIONS(T)                                                                              \
  SINTER_GROUP_REDUCTION(T, group_sum, a + b)                                                                  \
  /* A NaN wins. */                                                                                            \
  SINTER_GROUP_REDUCTION(T, group_min, a < b || a != a ? a : b)                                                \
  SINTER_GROUP_REDUCTION(T, group_max, a > b || a != a ? a : b)                                                \
                                                                                                               \
  /* The sum over this item and those before it. */                                                            \
  SINTER_GROUP_FUNCTION T group_scan(T value, local T* scratch) {                                              \
    const uint item = group_item();                                                                            \
    for (uint reach = 1; reach < group_items(); reach *= 2) {                                                  \
      scratch[item] = value;                                                                                   \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
      if (item >= reach) value = scratch[item - reach] + value;                                                \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    }                                                                                                          \
    return value;                                                                                              \
  }                                                                                                            \
                                                                                                               \
  /* The sum over just those before it. */                                                                     \
  SINTER_GROUP_FUNCTION T group_scan_exclusive(T value, local T* scratch) {                                    \
    const uint item = group_item();                                                                            \
    scratch[item] = value;                                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
    value = item > 0 ? scratch[item - 1] : 0;                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
    return group_scan(value, scratch);                                                                         \
  }                                                                                                            \
                                                                                                               \
  /* Sorts any count of values, NaN last. It waits for the group before and after. Each merge starts by */     \
  /* comparing a run with its mirror image, so a partner that is missing counts as the largest. */             \
  SINTER_GROUP_FUNCTION void group_sort(local T* values, uint count) {                                         \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
    for (uint run = 2; run / 2 < count; run *= 2) {                                                            \
      for (uint gap = run / 2; gap > 0; gap /= 2) {                                                            \
        for (uint pair = group_item(); 2 * pair - (pair & (gap - 1)) < count; pair += group_items()) {         \
          const uint low = 2 * pair - (pair & (gap - 1)), high = low ^ (gap == run / 2 ? run - 1 : gap);       \
          if (high >= count) continue;                                                                         \
          const T a = values[low], b = values[high];                                                           \
          if (!(a > b || a != a)) continue;                                                                    \
          values[low] = b;                                                                                     \
          values[high] = a;                                                                                    \
        }                                                                                                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
      }                                                                                                        \
    }                                                                                                          \
  }

SINTER_GROUP_FUNCTIONS(int)
SINTER_GROUP_FUNCTIONS(uint)
SINTER_GROUP_FUNCTIONS(long)
SINTER_GROUP_FUNCTIONS(ulong)
SINTER_GROUP_FUNCTIONS(float)
#ifdef cl_khr_fp64
SINTER_GROUP_FUNCTIONS(double)
#endif

#undef SINTER_GROUP_FUNCTIONS
#undef SINTER_GROUP_REDUCTION
#undef SINTER_GROUP_FUNCTION
