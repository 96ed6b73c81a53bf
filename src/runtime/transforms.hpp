#pragma once

// Fourier transforms by VkFFT, if the library is built with it. It writes programs for each size. Those are built and
// kept as any kernel is, and their scratch memory comes from the pool.

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "base/op.hpp"
#include "runtime/pool.hpp"
#include "runtime/programs.hpp"

namespace sinter::detail::runtime {

class Transforms {
 public:
  Transforms(const DeviceInfo& device, cl::Context context, Programs& programs)
      : device_(device), context_(std::move(context)), programs_(programs) {}

  void prepare(const Transform& transform) { find(transform); }
  void run(const Transform& transform, const cl::Buffer& input, const cl::Buffer& result, Pool& pool,
           const cl::CommandQueue& queue);
  void release();

 private:
  class Application;

  std::shared_ptr<Application> find(const Transform& transform);

  const DeviceInfo& device_;
  cl::Context context_;
  Programs& programs_;
  std::mutex mutex_;
  std::list<std::pair<std::string, std::shared_ptr<Application>>> known_;  // the last used first
};

}  // namespace sinter::detail::runtime
