#pragma once

// The compiler's output: kernels to launch in order, and the buffers that pass between them.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "base/target.hpp"
#include "ir/index.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {

/// Buffer `i` holds node `i` of the tape, once its loops are rolled. The compiler's own buffers come after those.
using BufferId = size_t;

struct Argument {
  struct Buffer {
    BufferId id;
    bool is_written;
  };
  struct Scalar {
    NodeId node;
  };
  /// A constant, but for any parameters of the tape.
  struct Size {
    Index value;
  };

  Variant<Buffer, Scalar, Size> value;
  int bytes;
};

struct BufferPlan {
  DType type;
  int64_t size;
  /// If any, the buffer is a table of these scalars and sizes.
  std::vector<Argument> table{};
  /// If not 0, the table has a row for each step of a loop. One more element follows, which is not zero if all the rows
  /// are equal.
  size_t columns = 0;
  /// It is set to zero before its kernel runs.
  bool cleared = false;
  /// The node that it holds, if any. In a finished plan, nodes are those of the tape as it was recorded.
  std::optional<NodeId> node{};

  int64_t bytes() const { return size * size_of(type); }
};

/// The receiver takes over the memory of the donor.
struct Donation {
  BufferId receiver, donor;
};

struct Traffic {
  int64_t bytes_read = 0, bytes_written = 0;
};

/// A kernel as a pass has left it.
struct Dump {
  std::string_view pass;
  std::string text;
};

struct KernelText;

struct Kernel {
  /// A node that it helps to make, which names it from one plan of a tape to the next.
  NodeId owner = 0;
  Source source;
  /// While the plan is made, the parts of that.
  std::shared_ptr<const KernelText> text;
  std::vector<Argument> arguments;
  int64_t groups = 1;
  /// Long work takes several launches, each with an offset.
  int64_t groups_per_launch = 1;
  int group_size = 1;
  int64_t local_bytes = 0;
  /// If set, the FFT library does the work, and there is no source.
  std::optional<Transform> transform;

  std::vector<BufferId> reads, writes;
  /// If it is known to be less than those whole buffers.
  std::optional<Traffic> traffic;
  std::vector<Donation> donations;
  /// No later kernel needs these.
  std::vector<BufferId> last_uses;
  /// For `explain`: the schedule's name, then a line for each decision.
  std::string schedule, notes;
  std::vector<Dump> dumps;
};

struct Plan {
  std::vector<BufferPlan> buffers;
  std::vector<Kernel> kernels;
  /// For a dump.
  std::string rolled_tape{};
};

Traffic traffic_of(const Kernel& kernel, const Plan& plan);
std::string to_string(const Plan& plan);
void verify(const Plan& plan, const Tape& tape, const Target& target);

}  // namespace sinter::jit
