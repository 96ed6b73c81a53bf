#include "dynamic/failure.hpp"

#include <new>

namespace sinter::detail::dynamic {

Failure current_failure() noexcept {
  try {
    throw;
  } catch (const TypeError& error) {
    return {Status::type, error.what()};
  } catch (const AxisError& error) {
    return {Status::axis, error.what()};
  } catch (const ShapeError& error) {
    return {Status::shape, error.what()};
  } catch (const IndexError& error) {
    return {Status::index, error.what()};
  } catch (const OverflowError& error) {
    return {Status::overflow, error.what()};
  } catch (const LinAlgError& error) {
    return {Status::linalg, error.what()};
  } catch (const DeviceError& error) {
    return {Status::device, error.what()};
  } catch (const OutOfMemory& error) {
    return {Status::memory, error.what()};
  } catch (const BuildError& error) {
    return {Status::build, error.what()};
  } catch (const FileError& error) {
    return {Status::file, error.what(), error.code()};
  } catch (const Error& error) {
    return {Status::value, error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::memory, "the host is out of memory"};
  } catch (const std::exception& error) {
    return {Status::internal, error.what()};
  } catch (...) {
    return {Status::internal, "an exception of an unknown type"};
  }
}

}  // namespace sinter::detail::dynamic
