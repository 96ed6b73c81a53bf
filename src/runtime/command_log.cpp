#include "runtime/command_log.hpp"

#include <fmt/core.h>

#include "sinter/error.hpp"

namespace sinter::detail::runtime {

void CommandLog::add(cl::Event event, std::span<const Access> accesses) {
  if (event() == nullptr || !needs_events()) return;
  const std::scoped_lock lock(mutex_);
  commands_.push_back({std::move(event), accesses.size()});
  accesses_.insert(accesses_.end(), accesses.begin(), accesses.end());
  // Asked about a command that is running, rusticl answers only once it has ended. The older ones have.
  if (commands_.size() >= next_review_) review(max_launches_ahead);
}

void CommandLog::lose(std::uint64_t buffer, cl_int status) {
  const std::scoped_lock lock(mutex_);
  lost_.emplace(buffer, status);
  has_losses_ = true;
}

cl_int CommandLog::review(size_t newest) {
  // The newest first, so that whatever an ended command has waited for is seen to have ended too.
  for (auto command = commands_.rbegin() + static_cast<std::ptrdiff_t>(newest); command != commands_.rend();
       ++command) {
    const cl_int error = command->event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &command->status);
    if (error != CL_SUCCESS) return error;
  }
  auto next = accesses_.begin();
  auto kept = accesses_.begin();
  for (const Command& command : commands_) {
    const std::span<const Access> accesses(next, command.accesses);
    next += std::ssize(accesses);
    if (command.status > CL_COMPLETE) {
      for (const Access& access : accesses) *kept++ = access;
      continue;
    }
    cl_int failure = command.status;
    for (size_t i = 0; has_losses_ && failure == CL_SUCCESS && i < accesses.size(); ++i) {
      if (const auto loss = lost_.find(accesses[i].buffer); loss != lost_.end()) failure = loss->second;
    }
    if (failure == CL_SUCCESS) continue;
    unreported_ = failure;
    has_losses_ = true;
    for (const Access& access : accesses) {
      if (access.writes) lost_.emplace(access.buffer, failure);
    }
  }
  accesses_.erase(kept, accesses_.end());
  std::erase_if(commands_, [](const Command& command) { return command.status <= CL_COMPLETE; });
  next_review_ = 2 * std::max(commands_.size(), max_launches_ahead);
  return CL_SUCCESS;
}

void CommandLog::report(cl_int status) {
  unreported_ = CL_SUCCESS;
  throw DeviceError(fmt::format("{} ended a command early, with OpenCL error {}: what was computed from it is lost",
                                device_.name, status));
}

bool CommandLog::is_lost(std::uint64_t buffer) {
  if (!has_losses_) return false;
  const std::scoped_lock lock(mutex_);
  return lost_.contains(buffer);
}

void CommandLog::check_known(std::uint64_t buffer) {
  if (!is_lost(buffer)) return;
  const std::scoped_lock lock(mutex_);
  report(lost_.at(buffer));
}

void CommandLog::check(std::uint64_t buffer) {
  std::unique_lock lock(mutex_);
  check_query(review());
  lock.unlock();
  check_known(buffer);
}

void CommandLog::check_all() {
  const std::scoped_lock lock(mutex_);
  check_query(review());
  if (unreported_ != CL_SUCCESS) report(unreported_);
}

}  // namespace sinter::detail::runtime
