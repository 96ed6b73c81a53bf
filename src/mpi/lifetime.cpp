#include "mpi/lifetime.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

#include "base/os.hpp"
#include "mpi/check.hpp"

namespace sinter::detail {
namespace {

const std::thread::id first_thread = std::this_thread::get_id();

bool ask(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

// The drivers' threads make no call to it.
int initialize() {
  int granted = 0;
  return MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
}

void finalize() {
  if (ask(MPI_Finalized)) return;
  if (ask(MPI_Is_thread_main)) {
    MPI_Finalize();
  } else {
    std::fputs(
        "sinter: MPI cannot be finalized, as the process is ending on another thread than the one that made "
        "the first mpi::World: return from main instead\n",
        stderr);
  }
}

/// The thread that starts MPI must also end it. Only the process's first one is sure to be there then, so any other
/// leaves both to a thread that does nothing else.
struct Keeper {
  std::promise<int> started;
  std::promise<void> may_end;
  std::thread thread{[this] {
    const int status = initialize();
    started.set_value(status);
    may_end.get_future().wait();
    if (status == MPI_SUCCESS) finalize();
  }};
};

}  // namespace

void start_mpi() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (ask(MPI_Finalized)) throw Error("mpi::World: MPI has been finalized, and cannot start again");
  if (ask(MPI_Initialized)) return;
  static const long process = os::process_id();
  static Keeper* const keeper = std::this_thread::get_id() == first_thread ? nullptr : new Keeper;
  static const int status = keeper != nullptr ? keeper->started.get_future().get() : initialize();
  check_mpi(status);
  std::atexit([] {
    if (os::process_id() != process) return;  // a forked child is no rank
    if (keeper == nullptr) return finalize();
    keeper->may_end.set_value();
    keeper->thread.join();
  });
}

bool may_call_mpi() noexcept {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_SERIALIZED || ask(MPI_Is_thread_main);
}

void check_may_call_mpi(std::string_view call) {
  if (may_call_mpi()) return;
  throw Error(
      fmt::format("{}: MPI lets only the thread that started it make calls; make this one there, or start MPI "
                  "with MPI_Init_thread and MPI_THREAD_SERIALIZED",
                  call));
}

}  // namespace sinter::detail
