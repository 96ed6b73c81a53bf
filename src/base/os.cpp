#include "base/os.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
#include <pthread.h>
#include <unistd.h>
#endif

namespace sinter::os {

#ifdef _WIN32

std::FILE* open(const std::filesystem::path& path, const char* mode, bool /*is_private*/) {
  // The older C library has no "x".
  if (std::strcmp(mode, "wbx") != 0) return _wfopen(path.c_str(), std::filesystem::path(mode).c_str());
  const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}

bool skip(std::FILE* file, std::uint64_t bytes) {
  return _fseeki64(file, static_cast<std::int64_t>(bytes), SEEK_CUR) == 0;
}
bool settle(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }
bool is_private(std::FILE* /*file*/) { return true; }
bool may_write(const std::filesystem::path& path) { return _waccess(path.c_str(), 2) == 0; }
void copy_owner(const std::filesystem::path& /*from*/, const std::filesystem::path& /*to*/) {}
long process_id() { return _getpid(); }
void after_fork_in_child(void (* /*action*/)()) {}
KeptSignalHandlers::KeptSignalHandlers() = default;

#else

std::FILE* open(const std::filesystem::path& path, const char* mode, bool is_private) {
  if (!is_private || std::strcmp(mode, "wbx") != 0) return std::fopen(path.c_str(), mode);
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

bool skip(std::FILE* file, std::uint64_t bytes) { return fseeko(file, static_cast<off_t>(bytes), SEEK_CUR) == 0; }

// Some file systems have no way to wait.
bool settle(std::FILE* file) { return std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL); }

bool is_private(std::FILE* file) {
  struct stat status {};
  return fstat(fileno(file), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool may_write(const std::filesystem::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0 &&
         faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat status {};
  if (stat(from.c_str(), &status) != 0) return;
  for (const uid_t owner : {status.st_uid, geteuid()}) {
    if (chown(to.c_str(), owner, status.st_gid) == 0) return;
  }
}

long process_id() { return getpid(); }
void after_fork_in_child(void (*action)()) { pthread_atfork(nullptr, nullptr, action); }

KeptSignalHandlers::KeptSignalHandlers() {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction own {};
    if (sigaction(number, nullptr, &own) == 0 && own.sa_handler != SIG_DFL)
      restorers_.emplace_back([=] { sigaction(number, &own, nullptr); });
  }
}

#endif

KeptSignalHandlers::~KeptSignalHandlers() {
  for (const auto& restore : restorers_) restore();
}

}  // namespace sinter::os
