#pragma once

// Each workload by name, with the inputs that it is measured on.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "workloads.hpp"

namespace workloads {

/// Adjusts a workload's large extents to the device and the variant.
struct Sizes {
  std::int64_t operator()(std::int64_t on_gpu, std::int64_t on_cpu) const;
  std::int64_t leading(std::int64_t on_gpu, std::int64_t on_cpu) const;
  sn::Shape grid(std::int64_t on_gpu, std::int64_t on_cpu) const {
    return {leading(on_gpu, on_cpu), (*this)(on_gpu, on_cpu)};
  }

  bool gpu = false;
  /// Each extent is made prime; the leading one is a tenth.
  bool prime = false, tenth = false;
  /// If set, these stand for the leading extent and for the others.
  std::optional<std::int64_t> first{}, others{};
};

/// A workload whose inputs are on the device.
struct Prepared {
  /// Starts all the results, and returns the first.
  std::function<Floats()> run;
  /// Of the largest input.
  std::int64_t elements;
};

struct Workload {
  std::string name;
  std::function<Prepared(const Sizes&)> prepare;
};

const std::vector<Workload>& catalogue();

}  // namespace workloads
