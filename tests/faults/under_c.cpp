// Makes each OpenCL call fail in turn under the C ABI, which Java also goes through. It prints how many have failed.

#include <sinter/sinter.h>

#include <array>
#include <cstdio>

#include "layer.hpp"

namespace {

sinter_status sorted_in_c(std::array<float, 3>& values) {
  const std::int64_t shape = 3;
  sinter_array *given = nullptr, *sorted = nullptr;
  sinter_status status = sinter_array_from(SINTER_FLOAT32, &shape, 1, values.data(), sizeof values, &given);
  const sinter_value argument = sinter_of(given);
  if (status == SINTER_OK) status = sinter_call("sort", &argument, 1, &sorted, 1);
  if (status == SINTER_OK) status = sinter_array_read(sorted, values.data(), sizeof values);
  sinter_array_release(given);
  sinter_array_release(sorted);
  return status;
}

bool is_right_or_refused(bool may_refuse) {
  std::array<float, 3> values{3, 1, 2};
  const sinter_status status = sorted_in_c(values);
  if (status == SINTER_OK) return values == std::array<float, 3>{1, 2, 3};
  return may_refuse && (status == SINTER_DEVICE_ERROR || status == SINTER_OUT_OF_MEMORY) && *sinter_message() != '\0';
}

}  // namespace

int main() {
  FaultLayer& layer = fault_layer();
  int faults = 0;
  for (const bool lasting : {false, true}) {
    for (std::int64_t call = 0; call == 0 || layer.failed_call != nullptr; ++call) {
      std::int64_t bytes = -1;
      if (!is_right_or_refused(false) || sinter_counter(SINTER_BYTES_IN_USE, &bytes) != SINTER_OK || bytes != 0)
        return 1;
      sinter_call("release_cached_resources", nullptr, 0, nullptr, 0);
      layer.failed_call = nullptr;
      layer.lasting = lasting;
      layer.calls_until_fault = call;
      const bool is_sound = is_right_or_refused(true);
      layer.calls_until_fault = FaultLayer::never;
      if (!is_sound) return 1;
      faults += layer.failed_call != nullptr ? 1 : 0;
    }
  }
  std::printf("%d\n", faults);
}
