// The life of a link, and its votes.

#include "mpi/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "base/hash.hpp"
#include "mpi/check.hpp"
#include "mpi/lifetime.hpp"

namespace sinter::detail {
namespace {

using Links = std::vector<std::shared_ptr<Link>>;

/// `MPI_Finalize` begins by deleting the attributes of `MPI_COMM_SELF`, and so closes these.
Links& links_until_mpi_ends() {
  const auto close_all = [](MPI_Comm /*self*/, int /*key*/, void* value, void* /*state*/) {
    Links& links = *static_cast<Links*>(value);
    for (const std::shared_ptr<Link>& link : links) link->leave();
    for (const std::shared_ptr<Link>& link : links) link->close(true);
    links.clear();
    return MPI_SUCCESS;
  };
  static Links& kept = [&]() -> Links& {
    int key = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &key, nullptr));
    auto* links = new Links;
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, links));
    return *links;
  }();
  return kept;
}

/// An error travels as the place of its class in this list, and then its message.
template <class... Classes>
struct ErrorCodec {
  static std::string encode(const std::exception_ptr& failure) try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    const std::array is{dynamic_cast<const Classes*>(&error) != nullptr...};
    return static_cast<char>(std::find(is.begin(), is.end(), true) - is.begin()) + std::string(error.what());
  }

  [[noreturn]] static void raise(char place, const std::string& message) {
    ((place-- == 0 ? throw Classes(message) : void()), ...);
    throw Error(message);
  }
};
using Errors = ErrorCodec<ShapeError, IndexError, DeviceError, OutOfMemory, BuildError, FileError>;

}  // namespace

std::shared_ptr<Link> Link::open(MPI_Comm communicator) {
  start_mpi();
  check_may_call_mpi("mpi::World");
  if (communicator == MPI_COMM_NULL) throw Error("mpi::World: the communicator is null");
  int joins_two_groups = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &joins_two_groups));
  if (joins_two_groups != 0) throw Error("mpi::World: it cannot use an intercommunicator");

  auto link = std::make_shared<Link>(communicator);
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Links& links = links_until_mpi_ends();
  std::erase_if(links, [](const std::shared_ptr<Link>& old) { return old.use_count() == 1 && old->close(false); });
  return links.emplace_back(std::move(link));
}

Link::Link(MPI_Comm communicator) {
  check_mpi(MPI_Comm_dup(communicator, &communicator_));
  check_mpi(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN));
  check_mpi(MPI_Comm_rank(communicator_, &rank_));
  check_mpi(MPI_Comm_size(communicator_, &size_));
  votes_.resize(static_cast<size_t>(size_));
}

int Link::rank_on_machine() const {
  MPI_Comm machine = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine));
  int rank = 0;
  check_mpi(MPI_Comm_rank(machine, &rank));
  check_mpi(MPI_Comm_free(&machine));
  return rank;
}

// The last vote must not block, and would not match the others if they did.
int Link::cast_vote(Vote vote) noexcept {
  votes_[static_cast<size_t>(rank_)] = vote;
  return MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, votes_.data(), sizeof(Vote), MPI_BYTE, communicator_,
                        &ballot_);
}

void Link::leave() noexcept {
  if (has_left_ || !may_call_mpi()) return;  // then it leaves when MPI ends
  has_left_ = true;
  if (gone_ < 0) cast_vote({State::left, 0, 0});
}

bool Link::close(bool waits) noexcept {
  int counted = has_left_ ? 1 : 0;
  if (has_left_) waits ? MPI_Wait(&ballot_, MPI_STATUS_IGNORE) : MPI_Test(&ballot_, &counted, MPI_STATUS_IGNORE);
  if (counted != 0) MPI_Comm_free(&communicator_);
  return counted != 0;
}

std::vector<int64_t> Link::agree(std::string_view call, const std::function<Terms()>& prepare) {
  const auto check_all_are_here = [&] {
    if (gone_ >= 0)
      throw Error(fmt::format("{}: rank {} has left the world, through an error or by ending", call, gone_));
  };
  if (has_left_) throw Error(fmt::format("{}: MPI has been finalized", call));
  check_may_call_mpi(call);
  check_all_are_here();

  Terms terms;
  std::exception_ptr failure;
  try {
    terms = prepare();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  const std::string own = fmt::format("{}({})", call, terms.shared);
  check_mpi(cast_vote({failure ? State::failed : State::ready, hash_bytes(own.data(), own.size()), terms.own}));
  check_mpi(MPI_Wait(&ballot_, MPI_STATUS_IGNORE));

  const auto first = [&](auto holds) {
    const auto found = std::find_if(votes_.begin(), votes_.end(), holds);
    return found == votes_.end() ? -1 : static_cast<int>(found - votes_.begin());
  };
  gone_ = first([](const Vote& vote) { return vote.state == State::left; });
  check_all_are_here();
  if (const int failed = first([](const Vote& vote) { return vote.state == State::failed; }); failed >= 0)
    share_failure(failure, failed);
  if (const int other = first([&](const Vote& vote) { return vote.terms_hash != votes_[0].terms_hash; }); other >= 0) {
    const std::string usual = broadcast_text(own, 0);
    throw ShapeError(fmt::format("the ranks disagree: rank 0 calls {}, and rank {} calls {}", usual, other,
                                 broadcast_text(own, other)));
  }
  std::vector<int64_t> numbers;
  for (const Vote& vote : votes_) numbers.push_back(vote.own);
  return numbers;
}

void Link::succeed_together(std::string_view call, const std::function<void()>& work) {
  agree(call, [&] {
    work();
    return Terms();
  });
}

// All throw the same class, so that all take the same way out.
void Link::share_failure(const std::exception_ptr& own, int first) const {
  const std::string error = broadcast_text(rank_ == first ? Errors::encode(own) : "", first);
  Errors::raise(error[0], fmt::format("rank {}: {}", first, error.substr(1)));
}

}  // namespace sinter::detail
