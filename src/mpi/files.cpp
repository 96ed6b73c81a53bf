// One .npy file, of which each rank reads or writes its own bytes.

#include "base/files.hpp"

#include <fmt/core.h>

#include "api/host.hpp"
#include "io/npy.hpp"
#include "mpi/blocks.hpp"
#include "mpi/link.hpp"
#include "sinter/mpi.hpp"

namespace sinter::mpi {

void World::save_rows(const std::string& path, const detail::Handle& block) const {
  const detail::Term own = block;
  const detail::Blocks blocks(link_->agree("save", [&] {
    return detail::Link::Terms{fmt::format("{}, {}", path, describe_rows(own)), detail::row_count(own.shape(), "save")};
  }));
  const Shape shape = detail::with_rows(own.shape(), blocks.total());
  detail::check_shape(shape, "save");
  const std::string header = io::write_npy_header(own.type(), shape);

  std::optional<DraftFile> draft;
  link_->succeed_together("save", [&] {
    if (rank() == 0) draft.emplace(path, std::array<std::string_view, 1>{header});
  });
  const std::string draft_path = link_->broadcast_text(draft ? draft->path() : "", 0);
  link_->succeed_together("save", [&] {
    const auto offset = header.size() + static_cast<uint64_t>(blocks.of(rank()).first * row_bytes(own));
    write_into(draft_path, offset, detail::download_bytes(block), path);
  });
  link_->succeed_together("save", [&] {
    if (draft) draft->commit();
  });
}

detail::Handle World::load_rows(const std::string& path, DType type) const {
  detail::Handle block;
  link_->agree("load", [&] {
    InputFile file(path);
    const io::NpyHeader header = io::read_npy_header(file);
    if (header.shape.empty()) file.fail("it holds a single value, which has no rows to share out");
    block = io::read_npy_rows(file, header, type, detail::block_of(header.shape[0], size(), rank()));
    return detail::Link::Terms{fmt::format("{}, {}{}", path, name_of(type), to_string(header.shape))};
  });
  return block;
}

}  // namespace sinter::mpi
