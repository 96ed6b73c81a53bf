#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/derivatives/marks.hpp"
#include "api/host.hpp"
#include "eval/narrow.hpp"
#include "mpi/blocks.hpp"
#include "mpi/link.hpp"
#include "sinter/mpi.hpp"

namespace sinter::mpi {

using detail::Handle, detail::Link, detail::Term;

World::World() : World(MPI_COMM_WORLD) {}

World::World(MPI_Comm communicator) : link_(Link::open(communicator)) {
  const int turn = link_->rank_on_machine();
  link_->succeed_together("World", [&] { runtime::choose_in_turn(static_cast<size_t>(turn)); });
}

World::~World() { link_->leave(); }

int World::rank() const { return link_->rank(); }
int World::size() const { return link_->size(); }
void World::barrier() const { link_->succeed_together("barrier", sinter::sync); }

Handle World::shard_rows(const Handle& whole) const {
  detail::refuse_derivative(whole, "an exchange between ranks");
  Handle block;
  link_->agree("shard", [&] {
    const Shape& shape = whole->op.shape;
    const Rows rows = detail::block_of(detail::row_count(shape, "shard"), size(), rank());
    const auto narrow = [&](size_t part) { return lazy::narrow(detail::part_of(whole, part), rows); };
    block = rows.count() == 0 || whole->op.size() == 0 ? Handle(Term(whole).along(0, slice(rows.first, rows.end)))
            : is_complex(whole->op.type)               ? detail::make_pair(narrow(0), narrow(1))
                                                       : lazy::narrow(whole, rows);
    return Link::Terms{describe(Term(whole))};
  });
  return block;
}

Handle World::gather_rows(Handle block) const {
  const Term own = block->op.shape.empty() ? Term(std::move(block)).flat() : Term(std::move(block));
  const detail::Blocks blocks(link_->agree("gather", [&] { return Link::Terms{describe_rows(own), own.shape()[0]}; }));
  const Shape shape = detail::with_rows(own.shape(), blocks.total());
  detail::check_shape(shape, "gather");
  const std::vector<int64_t> offsets = blocks.offsets(row_bytes(own));

  std::string all;
  link_->succeed_together("gather", [&] {
    all = detail::host_bytes(offsets.back());
    detail::download(own, &all[static_cast<size_t>(offsets[static_cast<size_t>(rank())])],
                     static_cast<size_t>(own.size()), "gather");
  });
  link_->gather(all, offsets);
  return detail::upload_to(detail::device_of(own), own.type(), all.data(), shape);
}

Handle World::from_root(const Handle& array, int root) const {
  const DType type = array->op.type;
  link_->agree("broadcast", [&] {
    if (root < 0 || root >= size())
      throw IndexError(fmt::format("broadcast: the root {} is not one of {} ranks", root, size()));
    return Link::Terms{fmt::format("{} from rank {}", name_of(type), root)};
  });
  detail::refuse_derivative(array, "an exchange between ranks");
  Shape shape = array->op.shape;
  link_->broadcast({reinterpret_cast<char*>(&shape), sizeof(shape)}, root);

  std::string bytes;
  link_->succeed_together("broadcast", [&] {
    bytes = rank() == root ? detail::download_bytes(array) : detail::host_bytes(element_count(shape) * size_of(type));
  });
  link_->broadcast(bytes, root);
  return rank() == root ? array : detail::upload_to(detail::device_of(array), type, bytes.data(), shape);
}

}  // namespace sinter::mpi
