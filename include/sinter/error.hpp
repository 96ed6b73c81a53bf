#pragma once

#include <stdexcept>
#include <string>

namespace sinter {

/// The base of every error that sinter throws. After any of them, every existing array is still usable.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes or axes that do not suit an operation. Thrown by the call that records it.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An axis that the array does not have.
class AxisError : public ShapeError {
 public:
  using ShapeError::ShapeError;
};

/// A number that the element type which it must take cannot hold.
class OverflowError : public Error {
 public:
  using Error::Error;
};

/// An index outside an array, or a malformed slice.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// A matrix that is singular, or not positive definite, where it must not be. Thrown when the result is read.
class LinAlgError : public Error {
 public:
  using Error::Error;
};

/// No usable device, work that the device cannot do, or a failure of its driver.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The device has no room for an array.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The driver refused a kernel. The message carries its log, and the lines that the log names.
class BuildError : public Error {
 public:
  using Error::Error;
  BuildError(const std::string& message, const std::string& log) : Error(message), log_(log) {}

  /// Just the driver's words.
  const char* log() const { return log_.what(); }

 private:
  std::runtime_error log_{""};  // unlike a string, it is copied without throwing
};

/// A file that cannot be read or written.
class FileError : public Error {
 public:
  using Error::Error;
  FileError(const std::string& message, int code) : Error(message), code_(code) {}

  /// The `errno`, if it was the system that refused; else 0.
  int code() const { return code_; }

 private:
  int code_ = 0;
};

}  // namespace sinter
