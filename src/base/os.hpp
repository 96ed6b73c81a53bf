#pragma once

// What standard C++ cannot ask of an operating system. Functions that fail leave the cause in `errno`.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <vector>

namespace sinter::os {

/// As `fopen`. A file that "wbx" makes is closed to other users from the start, if `is_private`.
std::FILE* open(const std::filesystem::path& path, const char* mode, bool is_private = false);
bool skip(std::FILE* file, std::uint64_t bytes);
/// Waits until what has been written is on the disk.
bool settle(std::FILE* file);
/// Whether the file is this user's, and no other can change it. Windows leaves that to the folder.
bool is_private(std::FILE* file);

/// Whether this user may write to the file, and it is meant to be written to. The superuser may write to any.
bool may_write(const std::filesystem::path& path);
/// As far as this user may give a file away.
void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to);

long process_id();
/// Has `action` run in each child that `fork` makes from now on.
void after_fork_in_child(void (*action)());

/// When it ends, it puts back the handlers of signals that the program had when it began.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers();
  ~KeptSignalHandlers();
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;

 private:
  std::vector<std::function<void()>> restorers_;
};

}  // namespace sinter::os
