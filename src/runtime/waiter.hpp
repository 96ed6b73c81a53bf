#pragma once

// An interpreter has a lock to let go of while we wait, and users who press Ctrl-C.

#include "sinter/error.hpp"

namespace sinter::detail::runtime {

/// Ends a call whose waiter has been interrupted. Work that is queued goes on.
class Interrupted : public Error {
 public:
  Interrupted() : Error("the wait was interrupted") {}
};

/// While one lives, it is told of this thread's waits.
class Waiter {
 public:
  Waiter();
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  /// Called, perhaps often, before a wait or a lock that may take long, and in the course of a wait.
  virtual bool is_interrupted() = 0;

  /// This thread's, or null.
  static Waiter* current();

 protected:
  ~Waiter();

 private:
  Waiter* outer_;
};

/// Tells this thread's waiter, if it has one, and throws Interrupted if that says so.
void prepare_to_wait();

}  // namespace sinter::detail::runtime
