#include "base/os.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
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
long process_id() { return _getpid(); }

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

long process_id() { return getpid(); }

#endif

}  // namespace sinter::os
