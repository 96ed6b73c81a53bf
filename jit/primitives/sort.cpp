// Sorting, by the functions of emit/cl/sort.cl. Short rows go through a bitonic network in local memory. Long ones
// take a pass for each byte of the key, the lowest first: count each block's digits, scan the counts, move the keys.

#include <fmt/format.h>

#include <bit>

#include "primitives/primitives.hpp"

namespace sinter::jit {
namespace {

constexpr int64_t radix = 256;
/// A GPU's pass has an item for each digit.
constexpr int64_t radix_group = radix;

class Sorter {
 public:
  Sorter(Workshop& shop, BufferId keys, BufferId result, int64_t length, bool gives_positions)
      : shop_(shop),
        type_(shop.buffers[keys].type),
        bits_(detail::unsigned_of_size(size_of(type_))),
        keys_(shop.memory(keys, bits_)),
        result_(shop.memory(result, gives_positions ? DType::u32 : bits_)),
        length_(length),
        rows_(keys_->size / length),
        gives_positions_(gives_positions),
        in_groups_(shop.target.gpu_schedules && shop.target.max_group_size >= radix_group &&
                   shop.target.local_memory_bytes >= 32 << 10) {}

  void add_kernels() {
    const int64_t capacity = fitting(2048, network_lanes() * (size_of(type_) + 2));
    if (length_ <= capacity) return add_network(capacity);

    // A GPU's block is one tile. Groups that run together then write side by side, and fill whole lines of its cache.
    const int64_t wanted = ceil_div(4 * int64_t{shop_.target.compute_units}, rows_);
    block_length_ = in_groups_ ? radix_group * keys_per_item() : round_up(ceil_div(length_, wanted), 1 << 14);
    blocks_ = ceil_div(length_, block_length_);
    const Memory* keys = keys_;
    const Memory* positions = nullptr;
    for (int byte = 0; byte < size_of(type_); ++byte) {
      const bool last = byte + 1 == size_of(type_);
      const Memory* moved_keys = last && !gives_positions_ ? result_ : shop_.scratch(bits_, keys->size);
      const Memory* moved_positions = !gives_positions_ ? nullptr
                                      : last            ? result_
                                                        : shop_.scratch(DType::u32, keys->size);
      add_move(8 * byte, add_counts(8 * byte, keys), {keys, positions}, {moved_keys, moved_positions});
      keys = moved_keys;
      positions = moved_positions;
    }
  }

 private:
  struct Columns {
    const Memory* keys;
    const Memory* positions;
  };

  /// A power of two of things that local memory holds, and at least one.
  int64_t fitting(int64_t wanted, int64_t bytes_each) const {
    while (wanted > 1 && wanted * bytes_each > shop_.target.local_memory_bytes) wanted /= 2;
    return wanted;
  }

  /// As many as local memory and the registers hold, beside the counts.
  int64_t keys_per_item() const {
    const int64_t bytes = std::max(size_of(type_), 4) + (gives_positions_ ? 4 : 0);
    const int64_t room = (shop_.target.local_memory_bytes - (7 << 10)) / (radix_group * bytes) / 4 * 4;
    return std::min<int64_t>(room, bytes == 4 ? 24 : 16);
  }

  int64_t group_size() const { return in_groups_ ? radix_group : 1; }

  /// An item that works alone sorts rows side by side, one in each lane of its vectors.
  int network_lanes() const { return in_groups_ ? 1 : size_of(type_) == 8 ? 8 : 16; }

  /// The arguments that tell a function how bits are ordered: see `to_key`.
  std::string order() const {
    const Bits sign = is_signed(type_) || is_inexact(type_) ? Bits{1} << (8 * size_of(type_) - 1) : 0;
    return fmt::format("{:#x}UL, {:#x}UL, {}", sign, is_inexact(type_) ? highest_value(type_) : 0,
                       int{gives_positions_});
  }

  std::string shared(Writer& writer, DType type, int64_t size) const {
    return writer.pointer(shop_.builder->memory({Memory::Space::group, type, size}));
  }

  /// The first key of the group's row, and the ends of its block within that.
  std::string block_of_group(Evaluator& evaluator) const {
    evaluator.indices().check_fits(std::max(keys_->size, block_length_ * blocks_));
    Writer& writer = evaluator.writer();
    const std::string length = writer.unshared_size(length_).text;
    const std::string blocks = writer.unshared_size(blocks_).text;
    return fmt::format("{}({}, {}, {})", writer.helpers().call("block_of_group", {bits_}), length, blocks,
                       writer.unshared_size(block_length_).text);
  }

  void call(Writer& writer, const char* function, const std::vector<std::string>& arguments, int lanes = 1) const {
    writer.line(fmt::format("{}({}, {});", writer.helpers().call(function, {bits_, lanes}), fmt::join(arguments, ", "),
                            order()));
  }

  void add_network(int64_t capacity) {
    const int width_bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(length_ - 1)));
    const int lanes = network_lanes();
    // Every step of the network passes over all of a group's rows, so a CPU takes no more than its nearest cache holds.
    const int64_t bundles =
        std::max<int64_t>((in_groups_ ? capacity : std::min<int64_t>(capacity, 128)) >> width_bits, 1);
    shop_.add_kernel(false, [&](Evaluator& evaluator) {
      evaluator.indices().check_fits(rows_);
      Writer& writer = evaluator.writer();
      call(writer, "sort_short_rows",
           {writer.pointer(keys_), writer.pointer(result_, true), shared(writer, bits_, capacity * lanes),
            shared(writer, DType::u16, gives_positions_ ? capacity * lanes : 1), writer.unshared_size(bundles).text,
            std::to_string(group_size()), writer.unshared_size(rows_).text, writer.unshared_size(length_).text,
            writer.unshared_size(width_bits).text},
           lanes);
      return Launch{"a sort of short rows", ceil_div(rows_, bundles * lanes), group_size()};
    });
  }

  /// Returns, for each row, digit and block, where in the row those keys end.
  const Memory* add_counts(int shift, const Memory* keys) {
    const Memory* counts = shop_.scratch(DType::u32, rows_ * radix * blocks_);
    const int64_t copies = fitting(4, radix * 4);
    shop_.add_kernel(false, [&](Evaluator& evaluator) {
      Writer& writer = evaluator.writer();
      call(writer, "count_digits",
           {block_of_group(evaluator), writer.unshared_size(shift).text, writer.pointer(keys),
            writer.pointer(counts, true), shared(writer, DType::u32, radix * copies), std::to_string(copies),
            std::to_string(in_groups_ ? keys_per_item() : 8), std::to_string(group_size())});
      return Launch{"a count of digits", rows_ * blocks_, group_size()};
    });
    Builder& builder = *shop_.builder;
    const Var row = builder.var(rows_);
    const Var slot = builder.var(radix * blocks_);
    const Memory* ends = shop_.scratch(DType::u32, counts->size);
    Expr count = builder.load(counts, {flatten(Coordinates{row, slot}, {rows_, slot.extent()})});
    add_scan(shop_, {row, slot, builder.var(1), Combiner::sum, {count}, {ends}});
    return ends;
  }

  void add_move(int shift, const Memory* ends, Columns from, Columns to) {
    // The first pass has no positions to read. So that all passes are one program, it is given some that it ignores.
    if (gives_positions_ && shift == 0) from.positions = shop_.memory(ends->buffer, DType::u32);
    shop_.add_kernel(false, [&](Evaluator& evaluator) {
      Writer& writer = evaluator.writer();
      std::vector<std::string> arguments{block_of_group(evaluator),
                                         writer.unshared_size(shift).text,
                                         writer.pointer(ends),
                                         writer.pointer(from.keys),
                                         writer.pointer(to.keys, true),
                                         gives_positions_ ? writer.pointer(from.positions) : "0",
                                         gives_positions_ ? writer.pointer(to.positions, true) : "0"};
      if (in_groups_) {
        const int64_t tile = radix_group * keys_per_item();
        arguments.insert(arguments.end(), {std::to_string(keys_per_item()), shared(writer, bits_, tile),
                                           shared(writer, DType::u32, gives_positions_ ? tile : 1),
                                           shared(writer, DType::u16, radix * radix_group / 32),
                                           shared(writer, DType::u32, 2 * radix + 8)});
      }
      call(writer, in_groups_ ? "move_tile" : "move_in_order", arguments);
      return Launch{"a pass of a radix sort", rows_ * blocks_, group_size()};
    });
  }

  Workshop& shop_;
  DType type_, bits_;
  const Memory* keys_;
  const Memory* result_;
  int64_t length_, rows_;
  bool gives_positions_, in_groups_;
  int64_t block_length_ = 0, blocks_ = 0;
};

}  // namespace

void add_sort(Workshop& shop, BufferId keys, BufferId result, int64_t length, bool gives_positions) {
  Sorter(shop, keys, result, length, gives_positions).add_kernels();
}

}  // namespace sinter::jit
