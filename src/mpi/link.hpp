#pragma once

// A world's communicator. Ranks vote before they move any data, so that they either all go on or all throw.

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sinter/detail/mpi_api.hpp"

namespace sinter::detail {

class Link {
 public:
  /// Starts MPI if nobody has. The link is kept until all its ranks have left it, or MPI ends.
  static std::shared_ptr<Link> open(MPI_Comm communicator);
  explicit Link(MPI_Comm communicator);

  int rank() const { return rank_; }
  int size() const { return size_; }
  int rank_on_machine() const;

  struct Terms {
    /// What all ranks must have in common, such as a type and a shape.
    std::string shared{};
    /// What this one tells the others.
    std::int64_t own = 0;
  };
  /// Runs `prepare`, which must hold all that could fail on one rank alone, and returns each rank's own number.
  std::vector<std::int64_t> agree(std::string_view call, const std::function<Terms()>& prepare);
  /// For work that has no terms.
  void succeed_together(std::string_view call, const std::function<void()>& work);

  /// Casts a last vote, so that no rank waits for this one. It does not wait.
  void leave() noexcept;
  /// Frees the communicator, and says so, if that vote has been counted.
  bool close(bool waits) noexcept;

  // These take any number of bytes.

  void broadcast(std::span<char> bytes, int root) const;
  std::string broadcast_text(std::string text, int root) const;
  /// Each rank has filled its own part, which lies between its offset and the next.
  void gather(std::span<char> all, const std::vector<std::int64_t>& offsets) const;
  /// Combines elements of `width` bytes in place, by a function that commutes.
  void combine(std::span<char> bytes, size_t width, MPI_User_function* function) const;

  struct Message {
    int peer;
    std::span<char> bytes;
  };
  /// The messages between two ranks match in order.
  void exchange(const std::vector<Message>& sends, const std::vector<Message>& receives) const;

  /// An empty buffer that keeps its memory between calls, since fresh pages cost more than a message.
  std::string& scratch(size_t which) { return scratch_.at(which).erase(); }

  /// MPI counts in `int`, so longer messages go in pieces. Tests lower it.
  static inline size_t max_message_bytes = size_t{1} << 30;

 private:
  enum class State : std::int64_t { ready, failed, left };
  struct Vote {
    State state;
    std::uint64_t terms_hash;
    std::int64_t own;
  };

  int cast_vote(Vote vote) noexcept;
  [[noreturn]] void share_failure(const std::exception_ptr& own, int first) const;

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 0;
  std::array<std::string, 3> scratch_;
  std::vector<Vote> votes_;
  MPI_Request ballot_ = MPI_REQUEST_NULL;
  /// A rank that has left, after which there are no more votes.
  int gone_ = -1;
  bool has_left_ = false;
};

}  // namespace sinter::detail
