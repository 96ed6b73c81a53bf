// Run under mpirun, on any count of ranks, by test_mpi.py. Hidden from a plain run.

#include <filesystem>
#include <numeric>
#include <random>

#include "../../examples/mpi/simulations.hpp"
#include "../support.hpp"
#include "mpi/link.hpp"

namespace {

using sn::mpi::World;

/// Messages of the usual length, or ones so short that most go in pieces.
struct MessageLimit {
  explicit MessageLimit(size_t bytes) : before(std::exchange(sn::detail::Link::max_message_bytes, bytes)) {}
  ~MessageLimit() { sn::detail::Link::max_message_bytes = before; }
  size_t before;
};

#define WHOLE_AND_IN_PIECES const MessageLimit limit(GENERATE(size_t{1} << 30, size_t{16}))

/// Rows of three, each with its number in all of them.
Ints numbered(const Ints& rows) {
  Ints values;
  for (const int row : rows) values.insert(values.end(), {row, row + 100, row + 200});
  return values;
}

Ints counting(int first, int end) {
  Ints numbers(static_cast<size_t>(end - first));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

int folded(int row, int total, sn::Border border) {
  while (row < 0 || row >= total) {
    if (border == sn::Border::edge || total == 1) return row < 0 ? 0 : total - 1;
    const int repeats = border == sn::Border::symmetric ? 1 : 0;
    if (border == sn::Border::wrap)
      row += row < 0 ? total : -total;
    else
      row = row < 0 ? -row - repeats : 2 * (total - 1) - row + repeats;
  }
  return row;
}

}  // namespace

TEST_CASE("blocks are those of array_split, and join again", "[.mpi]") {
  const World world;
  WHOLE_AND_IN_PIECES;
  for (const int rows : {0, 1, 3, 10}) {
    const auto block = world.shard(sn::array(numbered(counting(0, rows)), {rows, 3}));
    CHECK(block.shape() == sn::Shape{rows / world.size() + (world.rank() < rows % world.size() ? 1 : 0), 3});
    CHECK(world.gather(block).shape() == sn::Shape{rows, 3});
    CHECK(world.gather(block).to_vector() == numbered(counting(0, rows)));
  }
  CHECK(world.gather(sn::array<int>({world.rank()})(0)).to_vector() == counting(0, world.size()));
  CHECK(world.gather(world.shard(sn::zeros<bool>({5, 0}))).shape() == sn::Shape{5, 0});
  const std::vector<std::complex<float>> waves{{1, 2}, {3, 4}, {5, 6}};
  CHECK(world.gather(world.shard(sn::array(waves))).to_vector() == waves);

  const int root = world.size() - 1;
  const auto table = world.rank() == root ? sn::array(numbered({7, 8}), {2, 3}) : sn::Array<int>();
  CHECK(world.broadcast(table, root).shape() == sn::Shape{2, 3});
  CHECK(world.broadcast(table, root).to_vector() == numbered({7, 8}));
}

TEST_CASE("ranks combine their arrays element by element", "[.mpi]") {
  const World world;
  WHOLE_AND_IN_PIECES;
  const int rank = world.rank();
  const int size = world.size();
  const auto own = sn::array<int>({rank, -rank, 1, 2, 3});
  CHECK(world.sum(own).to_vector() == Ints{size * (size - 1) / 2, -size * (size - 1) / 2, size, 2 * size, 3 * size});
  CHECK(world.max(own).to_vector() == Ints{size - 1, 0, 1, 2, 3});
  CHECK(world.min(own).to_vector() == Ints{0, 1 - size, 1, 2, 3});
  using Bytes = std::vector<std::uint8_t>;
  CHECK(world.sum(sn::array(Bytes(100, 200))).to_vector() == Bytes(100, static_cast<std::uint8_t>(200 * size)));
  CHECK(world.max(sn::array<std::uint64_t>({rank == 0 ? UINT64_MAX : 1})).item() == UINT64_MAX);
  CHECK(world.sum(sn::array<bool>({true, rank == 0})).to_vector() == Longs{size, 1});
  CHECK(world.min(sn::array<bool>({true, rank != 0})).to_vector() == std::vector{true, false});
  CHECK(world.sum(sn::array<sn::half>({1.5})).item() == 1.5F * static_cast<float>(size));
  CHECK(world.sum(sn::array<std::complex<double>>({std::complex(1.0, -2.0)})).item() ==
        std::complex(1.0, -2.0) * (1.0 * size));
  CHECK(world.sum(sn::zeros<float>({0, 2})).shape() == sn::Shape{0, 2});

  const auto odd = sn::array<float>({rank == 0 ? NAN : 1, rank == size - 1 ? NAN : 1, rank == 0 ? -0.0 : 0.0});
  for (const Floats& extremes : {world.max(odd).to_vector(), world.min(odd).to_vector()})
    CHECK((std::isnan(extremes[0]) && std::isnan(extremes[1])));
  CHECK(std::signbit(world.min(odd)(2).item()));
}

TEST_CASE("a simulation draws the same numbers on any count of ranks, and stores only its block", "[.mpi]") {
  const World world;
  const std::int64_t count = 1'000'003;
  const auto whole = sn::Generator(5).bits({count});
  const auto block = world.shard(whole);
  CHECK(world.sum(sn::sum(block)).item() == sn::sum(whole).item());
  CHECK(world.gather(block).to_vector() == whole.to_vector());

  // Held, long, and read twice: such an array is worth storing.
  sn::Generator rng(1);
  auto walk = sn::zeros<float>({count});
  for (int step = 0; step < 12; ++step) walk += rng.uniform<float>({count});
  const auto own = world.shard(walk);
  const sn::Stats stats = measure([&] {
    CHECK(std::abs(world.sum(sn::sum(own)).item() / count - 6) < 0.01);
    CHECK(world.max(sn::max(own)).item() < 12);
  });
  CHECK(stats.peak_bytes < 4 * own.size() + (1 << 18));
  CHECK(world.shard(sn::arange<std::int64_t>(1LL << 50))(0).item() >= world.rank() * ((1LL << 50) / world.size()));
}

TEST_CASE("a halo is the neighbours' rows, however thin their blocks", "[.mpi]") {
  const World world;
  WHOLE_AND_IN_PIECES;
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Ints starts{0};
    for (int rank = 0; rank < world.size(); ++rank)
      starts.push_back(starts.back() + Ints{0, 0, 1, 2, 3, 9}[random() % 6]);
    const int first = starts[static_cast<size_t>(world.rank())];
    const int end = starts[static_cast<size_t>(world.rank()) + 1];
    const int depth = Ints{0, 1, 2, 3, 7}[random() % 5];
    const auto border = starts.back() == 0 ? sn::Border::constant : static_cast<sn::Border>(random() % 5);
    Ints expected;
    for (int row = first - depth; row < end + depth; ++row) {
      const bool is_constant = border == sn::Border::constant && (row < 0 || row >= starts.back());
      for (const int value : is_constant ? Ints(3, -5) : numbered({folded(row, starts.back(), border)}))
        expected.push_back(value);
    }
    CAPTURE(starts, depth, border);
    CHECK(world.halo(sn::array(numbered(counting(first, end)), {end - first, 3}), depth, border, -5).to_vector() ==
          expected);
  }
}

TEST_CASE("an exchange launches nothing, and takes memory only for the halo", "[.mpi]") {
  const World world;
  const auto block = sn::array(Floats(size_t{256} * 512, 1), {256, 512});
  sn::Array<float> wide;
  const sn::Stats exchange = measure([&] { wide = world.halo(block, 2, sn::Border::wrap); });
  CHECK(exchange.launches == 0);
  CHECK(exchange.peak_bytes == 4 * 512 * 4);
  const sn::Stats steps = measure([&] { sn::eval(simulations::diffuse(simulations::diffuse(wide))); });
  CHECK(steps.launches == 1);
  CHECK(steps.peak_bytes == 256 * 508 * 4);
}

TEST_CASE("shapes, types and calls that disagree are an error on every rank", "[.mpi]") {
  const World world;
  const auto shape_error = error_of<sn::ShapeError>;
  const auto one = sn::array<int>({1});
  CHECK(has(shape_error([&] { world.shard(one(0)); }), "shard: the shape () has no rows"));
  CHECK(has(shape_error([&] { world.halo(one, -1); }), "the depth -1"));
  CHECK(has(shape_error([&] { world.halo(one(slice(0)), 1, sn::Border::edge); }), "no rows"));
  CHECK(has(error_of<sn::IndexError>([&] { world.broadcast(one, world.size()); }), "the root"));
  if (world.size() == 1) return;

  const bool is_odd = world.rank() == 1;
  const auto table = sn::array(Ints(is_odd ? 6 : 4), {2, is_odd ? 3 : 2});
  CHECK(shape_error([&] { world.sum(table); }) ==
        "the ranks disagree: rank 0 calls sum(int32(2, 2)), and rank 1 calls sum(int32(2, 3))");
  CHECK(has(shape_error([&] { world.gather(table); }), "rows of int32(3,)"));
  CHECK(has(shape_error([&] { world.halo(table, 1); }), "rows of int32(3,)"));
  CHECK(has(shape_error([&] { world.shard(table); }), "(2, 3)"));
  CHECK(has(shape_error([&] { world.save("never.npy", table); }), "(3,)"));
  CHECK(has(shape_error([&] { world.halo(one, is_odd ? 1 : 2); }), "2 deep"));
  CHECK(has(shape_error([&] { world.broadcast(one, is_odd ? 1 : 0); }), "from rank 1"));
  CHECK(has(shape_error([&] { is_odd ? world.max(one) : world.min(one); }), "calls max"));
  CHECK(has(shape_error([&] { is_odd ? world.max(sn::array<float>({1})).size() : world.max(one).size(); }), "float32"));
  CHECK(world.sum(one).item() == world.size());
}

TEST_CASE("an error on one rank reaches all", "[.mpi]") {
  const World world;
  const bool is_last = world.rank() == world.size() - 1;
  const auto picked = sn::array<int>({1, 2})(sn::array<int>({is_last ? 9 : 0}));
  const std::string expected = "rank " + std::to_string(world.size() - 1) + ": index 9 is out of range";
  CHECK(has(error_of<sn::IndexError>([&] { world.sum(picked); }), expected));
  CHECK(has(error_of<sn::IndexError>([&] { world.gather(picked); }), expected));
  CHECK(has(error_of<sn::IndexError>([&] { world.halo(picked, 1); }), expected));
  CHECK(has(error_of<sn::OutOfMemory>([&] { world.halo(sn::arange<float>(is_last ? 1LL << 50 : 1), 1); }), "bytes"));

  const std::string message = error_of<sn::Error>([&] {
    const World inner;
    if (is_last) throw sn::Error("has left");
    CHECK(has(error_of<sn::Error>([&] { inner.barrier(); }), "has left"));
    inner.sum(sn::array<int>({1}));
  });
  CHECK(has(message, "has left"));
  CHECK(world.sum(sn::array<int>({1})).item() == world.size());
}

TEST_CASE("a world may be part of the ranks, and worlds come and go", "[.mpi]") {
  const World all;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, all.rank() % 2, 0, &half);
  for (int i = 0; i < 50; ++i) CHECK(World(half).min(sn::array<int>({all.rank()})).item() == all.rank() % 2);
  MPI_Comm_free(&half);
  CHECK(has(error_of<sn::Error>([] { World(MPI_COMM_NULL).size(); }), "null"));
}

TEST_CASE("each rank writes and reads its own block of a file", "[.mpi]") {
  const World world;
  const int rows = GENERATE(0, 2, 11);
  const auto whole = sn::array(numbered(counting(0, rows)), {rows, 3});
  world.save("blocks.npy", world.shard(whole));
  CHECK(sn::load<int>("blocks.npy").shape() == whole.shape());
  CHECK(sn::load<int>("blocks.npy").to_vector() == whole.to_vector());
  CHECK(world.load<int>("blocks.npy").to_vector() == world.shard(whole).to_vector());

  const auto spoilt = whole(slice(), sn::array<int>({world.rank() == world.size() - 1 ? 3 : 0}));
  if (rows > 0) CHECK(has(error_of<sn::IndexError>([&] { world.save("blocks.npy", spoilt); }), "index 3"));
  CHECK(sn::load<int>("blocks.npy").to_vector() == whole.to_vector());
  CHECK(has(error_of<sn::FileError>([&] { world.save("missing/blocks.npy", whole); }), "missing/blocks.npy"));
  CHECK(has(error_of<sn::FileError>([&] { world.load<int>("missing.npy"); }), "missing.npy"));
  CHECK(has(error_of<sn::FileError>([&] { world.load<float>("blocks.npy"); }), "holds int32"));
  for (const auto& entry : std::filesystem::directory_iterator(".")) CHECK(entry.path().extension() != ".part");
}

TEST_CASE("messages may pass 2 GiB", "[.mpi-large]") {
  const World world;
  constexpr std::int64_t size = (std::int64_t{1} << 31) + 5;
  const auto ends = [](const sn::Array<std::uint8_t>& array) {
    return Ints{array(0).item(), array(size / 2).item(), array(size - 1).item()};
  };
  auto marked = sn::ones<std::uint8_t>({size});
  marked.at(-1) = 7;
  CHECK(ends(world.broadcast(marked)) == Ints{1, 1, 7});
  CHECK(ends(world.sum(marked)) == Ints{world.size(), world.size(), 7 * world.size()});
  CHECK(ends(world.gather(world.rank() == 0 ? marked : sn::Array<std::uint8_t>())) == Ints{1, 1, 7});
}
