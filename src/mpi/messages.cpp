// A link's messages, in pieces that MPI can count.

#include <algorithm>

#include "mpi/check.hpp"
#include "mpi/link.hpp"

namespace sinter::detail {
namespace {

void in_pieces(std::span<char> bytes, const std::function<int(char* piece, int size)>& send) {
  for (size_t at = 0; at < bytes.size(); at += Link::max_message_bytes)
    check_mpi(send(&bytes[at], static_cast<int>(std::min(Link::max_message_bytes, bytes.size() - at))));
}

}  // namespace

void Link::broadcast(std::span<char> bytes, int root) const {
  in_pieces(bytes, [&](char* piece, int size) { return MPI_Bcast(piece, size, MPI_BYTE, root, communicator_); });
}

std::string Link::broadcast_text(std::string text, int root) const {
  std::uint64_t length = text.size();
  check_mpi(MPI_Bcast(&length, 1, MPI_UINT64_T, root, communicator_));
  text.resize(length);
  broadcast(text, root);
  return text;
}

void Link::gather(std::span<char> all, const std::vector<int64_t>& offsets) const {
  const auto part = [&](int rank) {
    const auto first = static_cast<size_t>(offsets[static_cast<size_t>(rank)]);
    return all.subspan(first, static_cast<size_t>(offsets[static_cast<size_t>(rank) + 1]) - first);
  };
  if (all.size() > max_message_bytes) {
    for (int root = 0; root < size_; ++root) broadcast(part(root), root);
    return;
  }
  std::vector<int> sizes, starts;
  for (int rank = 0; rank < size_; ++rank) {
    sizes.push_back(static_cast<int>(part(rank).size()));
    starts.push_back(static_cast<int>(part(rank).data() - all.data()));
  }
  check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), sizes.data(), starts.data(), MPI_BYTE,
                           communicator_));
}

void Link::combine(std::span<char> bytes, size_t width, MPI_User_function* function) const {
  MPI_Datatype word = width == 1 ? MPI_UINT8_T : width == 2 ? MPI_UINT16_T : width == 4 ? MPI_UINT32_T : MPI_UINT64_T;
  MPI_Op operation = MPI_OP_NULL;
  check_mpi(MPI_Op_create(function, 1, &operation));
  const std::unique_ptr<MPI_Op, int (*)(MPI_Op*)> owner(&operation, MPI_Op_free);
  in_pieces(bytes, [&](char* piece, int size) {
    return MPI_Allreduce(MPI_IN_PLACE, piece, size / static_cast<int>(width), word, operation, communicator_);
  });
}

void Link::exchange(const std::vector<Message>& sends, const std::vector<Message>& receives) const {
  std::vector<MPI_Request> requests;
  const auto start = [&](const std::vector<Message>& messages, auto post) {
    for (const Message& message : messages) {
      in_pieces(message.bytes, [&](char* piece, int size) {
        return post(piece, size, MPI_BYTE, message.peer, 0, communicator_, &requests.emplace_back());
      });
    }
  };
  start(receives, MPI_Irecv);
  start(sends, MPI_Isend);
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

}  // namespace sinter::detail
