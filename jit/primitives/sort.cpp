// Sorting, by the functions of emit/cl/sort.cl. Short rows go through a bitonic network in local memory. Long ones
// take a pass for each byte of the key, the lowest first: count each block's digits, scan the counts, move the keys.

#include <bit>

#include "base/containers.hpp"
#include "primitives/primitives.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using statements::Call;
using Arguments = std::vector<Call::Argument>;

constexpr int64_t digits = 256;
/// A GPU's pass has an item for each digit.
constexpr int64_t radix_group = digits;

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
    const int64_t capacity = fitting(tuning::longest_sorting_network, network_lanes() * (size_of(type_) + 2));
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

  static Call::Literal literal(int64_t value) { return {static_cast<uint64_t>(value)}; }

  Call::Pointer shared(DType type, int64_t size) const {
    return {shop_.builder->memory({Memory::Space::group, type, size})};
  }

  /// A kernel that is one call. Its last arguments tell how bits are ordered: see `to_key`.
  void add_call(const char* name, int64_t groups, std::string_view function, Arguments arguments, int lanes = 1) {
    const Bits sign = is_signed(type_) || is_inexact(type_) ? Bits{1} << (8 * size_of(type_) - 1) : 0;
    append(arguments, {Call::Literal{sign}, Call::Literal{is_inexact(type_) ? highest_value(type_) : 0},
                       literal(gives_positions_ ? 1 : 0)});
    shop_.add_kernel(false, [&](TreeBuilder& tree) {
      tree.groups(groups);
      tree.items(group_size());
      tree.add(Call{function, bits_, lanes, arguments});
      return tree.finish(name);
    });
  }

  /// For a pass over the byte at `shift`, with a group for each block.
  void add_pass(const char* name, std::string_view function, int shift, const Arguments& own) {
    Arguments arguments{Call::Size{length_}, Call::Size{blocks_}, Call::Size{block_length_}, Call::Size{shift}};
    append(arguments, own);
    add_call(name, rows_ * blocks_, function, arguments);
  }

  void add_network(int64_t capacity) {
    const int width_bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(length_ - 1)));
    const int lanes = network_lanes();
    // Every step of the network passes over all of a group's rows, so a CPU takes no more than its nearest cache holds.
    const int64_t bundles =
        std::max<int64_t>((in_groups_ ? capacity : std::min<int64_t>(capacity, 128)) >> width_bits, 1);
    add_call("a sort of short rows", ceil_div(rows_, bundles * lanes), "sort_short_rows",
             {Call::Pointer{keys_}, Call::Pointer{result_, true}, shared(bits_, capacity * lanes),
              shared(DType::u16, gives_positions_ ? capacity * lanes : 1), Call::Size{bundles}, literal(group_size()),
              Call::Size{rows_}, Call::Size{length_}, Call::Size{width_bits}},
             lanes);
  }

  /// Returns, for each row, digit and block, where in the row those keys end.
  const Memory* add_counts(int shift, const Memory* keys) {
    const Memory* counts = shop_.scratch(DType::u32, rows_ * digits * blocks_);
    const int64_t copies = fitting(4, digits * 4);
    add_pass("a count of digits", "count_digits", shift,
             {Call::Pointer{keys}, Call::Pointer{counts, true}, shared(DType::u32, digits * copies), literal(copies),
              literal(in_groups_ ? keys_per_item() : 8), literal(group_size())});
    Builder& builder = *shop_.builder;
    const Var row = builder.var(rows_);
    const Var place = builder.var(digits * blocks_);
    const Memory* ends = shop_.scratch(DType::u32, counts->size);
    Expr count = builder.load(counts, {flatten(Coordinates{row, place}, {rows_, place.extent()})});
    add_scan(shop_, {row, place, builder.var(1), Combiner::sum, {count}, {ends}});
    return ends;
  }

  void add_move(int shift, const Memory* ends, Columns from, Columns to) {
    // The first pass has no positions to read. So that all passes are one program, it is given some that it ignores.
    if (gives_positions_ && shift == 0) from.positions = shop_.memory(ends->buffer, DType::u32);
    Arguments arguments{Call::Pointer{ends}, Call::Pointer{from.keys}, Call::Pointer{to.keys, true},
                        Call::Pointer{from.positions}, Call::Pointer{to.positions, true}};
    if (in_groups_) {
      const int64_t tile = radix_group * keys_per_item();
      append(arguments, {literal(keys_per_item()), shared(bits_, tile), shared(DType::u32, gives_positions_ ? tile : 1),
                         shared(DType::u16, digits * radix_group / 32), shared(DType::u32, 2 * digits + 8)});
    }
    add_pass("a pass of a radix sort", in_groups_ ? "move_tile" : "move_in_order", shift, arguments);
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
