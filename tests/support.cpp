#include "support.hpp"

namespace {

sn::Device described(const std::function<void(sn::Target&)>& change) {
  sn::runtime::Context& own = sn::runtime::current_context();
  sn::Target target = own.target();
  change(target);
  return sn::detail::DeviceAccess::device_of(own.described_as(target));
}

}  // namespace

DeviceWith::DeviceWith(const std::function<void(sn::Target&)>& change) : scope_(described(change)) {}

WithSchedule::WithSchedule(int which) {
  static const sn::Device as_gpu = described([](sn::Target& target) { target.gpu_schedules = true; });
  if (which == 1) scope_.emplace(as_gpu);
}

bool has_doubles() {
  const bool has = sn::runtime::current_context().target().has_fp64;
  if (!has) WARN("skipped: this device has no doubles");
  return has;
}

sn::Stats measure(const std::function<void()>& work) {
  sn::reset_stats();
  const std::int64_t before = sn::stats().bytes_in_use;
  work();
  sn::Stats stats = sn::stats();
  stats.peak_bytes -= before;
  return stats;
}
