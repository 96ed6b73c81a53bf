// Users' programs and launches.

#include <filesystem>
#include <fstream>
#include <numeric>
#include <sinter/opencl.hpp>

#include "base/files.hpp"
#include "scratch_folder.hpp"
#include "support.hpp"

namespace {

struct Particle {
  float mass;
  int charge;
};

constexpr const char* kernels = R"(
    typedef float real;
    typedef struct { float mass; int charge; } Particle;
    kernel void scale(global real* a, real factor, uchar offset) { a[get_global_id(0)] = a[get_global_id(0)] * factor + offset; }
    kernel void reverse(global const float* from, global float* to) { to[get_global_size(0) - 1 - get_global_id(0)] = from[get_global_id(0)]; }
    kernel void mixed(global float4* out, float4 v, Particle p, global const Particle* all, float2 z) {
      out[0] = v + (float4)(p.mass, p.charge, all[1].mass, z.y);
    }
    kernel void ranges(global int* out) {
      if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0) {
        for (int axis = 0; axis < 3; ++axis) out[axis] = get_global_size(axis);
      }
    })";

}  // namespace

TEST_CASE("a launch takes arrays of any kind, and keeps value semantics", "[opencl]") {
  const sn::Program program(kernels);
  CHECK(program.kernels() == std::vector<std::string>{"mixed", "ranges", "reverse", "scale"});
  auto a = stored(sn::arange<float>(6));
  const auto copy = a;
  const auto pending = a + 1;
  program["scale"](sn::inout(a), 2, 1.0);
  CHECK(a.to_vector() == Floats{1, 3, 5, 7, 9, 11});
  CHECK(copy.to_vector() == Floats{0, 1, 2, 3, 4, 5});
  CHECK(pending.to_vector() == Floats{1, 2, 3, 4, 5, 6});

  CHECK(measure([&] { program["scale"](sn::inout(a), 1, 1); }).peak_bytes == 0);
  program["scale"](a, 100, 0);  // it writes to what is only an input
  program["reverse"](a, sn::out(a));
  CHECK(a.to_vector() == Floats{12, 10, 8, 6, 4, 2});

  auto strided = sn::zeros<float>(3);
  program["reverse"](sn::in(copy(slice(none, none, 2)) * 10), sn::out(strided));
  CHECK(strided.to_vector() == Floats{40, 20, 0});
  auto z = sn::array<std::complex<float>>({std::complex<float>(1, 2)});
  program["scale"](sn::Grid(2), sn::inout(z), 3, 0);
  CHECK(z.item() == std::complex<float>(3, 6));
  sn::Array<float> nothing;
  CHECK(measure([&] { program["scale"](sn::inout(nothing), 1, 1); }).launches == 0);
}

TEST_CASE("a launch takes host ranges, vectors and structs", "[opencl]") {
  const sn::Program program(kernels);
  std::array<cl_float4, 1> result{};
  const std::vector<Particle> all{{1, 1}, {30, 2}};
  program["mixed"](sn::out(result), cl_float4{{1, 2, 3, 4}}, Particle{10, 20}, all, std::complex<double>(0, 40));
  CHECK(Floats(result[0].s, result[0].s + 4) == Floats{11, 22, 33, 44});
  Floats values{1, 2, 3};
  program["scale"](sn::inout(std::span(values).subspan(1)), 2, 0);
  CHECK(values == Floats{1, 4, 6});
}

TEST_CASE("a grid rounds up to its group, and is exact without one", "[opencl]") {
  const sn::Kernel ranges = sn::Program(kernels)["ranges"];
  const auto sizes = [&](const sn::Grid& grid) {
    Ints found(3);
    ranges(grid, sn::out(found));
    return found;
  };
  CHECK(sizes(sn::Grid(2000, 64)) == Ints{2048, 1, 1});
  CHECK(sizes(sn::Grid({9, 5, 3}, {4, 2, 2})) == Ints{12, 6, 4});
  CHECK(sizes(sn::Grid({7, 6})) == Ints{7, 6, 1});
  CHECK(has(error_of<sn::ShapeError>([&] { sizes(sn::Grid({8, 8}, {4})); }), "must have one to three extents"));
  CHECK(has(error_of<sn::ShapeError>([&] { sizes(sn::Grid({8, 8}, {256, 256})); }), "items a group"));
}

TEST_CASE("a wrong argument names its parameter, also for a program from the disk cache", "[opencl]") {
  const ScratchFolder folder;
  const std::string before = std::getenv("SINTER_CACHE_DIR") != nullptr ? std::getenv("SINTER_CACHE_DIR") : "";
  setenv("SINTER_CACHE_DIR", folder.path.c_str(), 1);
  const DeviceWith fresh;
  const sn::Stats built = measure([] { sn::Program{kernels}; });
  setenv("SINTER_CACHE_DIR", before.c_str(), 1);
  CHECK(built.compiles == 1);
  CHECK(builds(measure([] { sn::Program{kernels}; })) == 0);
  sn::release_cached_resources();
  CHECK(measure([] { sn::Program{kernels}; }).disk_hits == 1);

  const sn::Program program(kernels);
  auto a = sn::array<float>({1});
  auto whole = sn::array<int>({1});
  const auto says = [](const std::function<void()>& launch, const std::string& words) {
    return has(error_of<sn::Error>(launch), words);
  };
  CHECK(says([&] { program["scale"](sn::inout(a), 1); }, "scale: parameter 3 (uchar offset) has no argument"));
  CHECK(says([&] { program["scale"](sn::inout(a), 1, 2, 3); }, "(uchar offset) takes no arguments after it"));
  CHECK(says([&] { program["scale"](sn::inout(whole), 1, 2); }, "(global real* a) cannot take an array of int"));
  CHECK(says([&] { program["scale"](sn::inout(a), a, 2); }, "(real factor) cannot take an array of float"));
  CHECK(says([&] { program["scale"](sn::inout(a), 1, 256); }, "(uchar offset): 256 does not fit uint8"));
  CHECK(says([&] { program["scale"](sn::inout(a), 1, 0.5); }, "(uchar offset): 0.5 is not a whole number"));
  CHECK(says([&] { program["reverse"](sn::out(a), sn::out(a)); }, "(global const float* from) cannot be written"));
  CHECK(says([&] { program["mixed"](sn::out(a), cl_int4{}, Particle{}, a, cl_float2{}); },
             "(float4 v) cannot take int4"));
  CHECK(says([&] { program["scael"]; }, "no kernel named 'scael', but there are [mixed, ranges, reverse, scale]"));
  program["scale"](sn::inout(a), 5, 1);
  CHECK(a.item() == 6);
}

TEST_CASE("a program from a file finds its includes, and a build error shows the line", "[opencl]") {
  const ScratchFolder folder;
  folder.write("more/twice.h", "#pragma once\n#include \"../main.cl\"\nint twice(int x) { return 2 * x; }\n");
  const std::string head =
      "#include <twice.h>\n/*\n#include \"no.h\"\n*/\n#if 0\n#include \"no.h\"\n#endif\n#include \"more/twice.h\"\n";
  const auto build = [&](const std::string& body) {
    folder.write("main.cl", head + "kernel void answer(global int* out) { " + body + " }\n");
    return sn::Program::from_file(folder.path / "main.cl", sn::include_path(folder.path / "more"),
                                  sn::define("HALF", 21));
  };
  sn::ProgramSet set;
  set.add(build("*out = twice(HALF);"));
  set.add("kernel void nothing(void) {}");
  Ints answer(1);
  set["answer"](sn::out(answer));
  CHECK(answer[0] == 42);
  CHECK(set.kernels() == std::vector<std::string>{"answer", "nothing"});
  CHECK(
      has(error_of<sn::Error>([&] { set.add("kernel void nothing(int x) {}"); }), "a kernel named 'nothing' already"));

  CHECK(has(error_of<sn::BuildError>([&] { build("*out = thrice;"); }),
            "main.cl:9: kernel void answer(global int* out) { *out = thrice; }"));
  CHECK(has(error_of<sn::BuildError>([] { sn::Program("#include \"lost.h\""); }), "lost.h was not found"));
  CHECK(has(error_of<sn::FileError>([&] { sn::Program::from_file(folder.path / "lost.cl"); }), "lost.cl"));

  sn::dump(folder.path / "dump", sn::generated_code(sn::exp(sn::arange<float>(9))));
  std::string source;
  std::getline(std::ifstream(folder.path / "dump/kernel1.cl"), source, '\0');
  CHECK(has(source, "exp"));
  const bool is_nvidia = has(sn::properties(sn::current_device()).vendor, "NVIDIA");
  CHECK(std::filesystem::file_size(folder.path / (is_nvidia ? "dump/kernel1.ptx" : "dump/kernel1.bin")) > 100);
  CHECK(has(build("").code().source, "int twice(int x)"));
}

TEST_CASE("a file's name never becomes source", "[opencl]") {
  const ScratchFolder folder;
  const std::string name = "a\"\n#error injected\n\\.cl";
  folder.write(name, "kernel void k(global int* a) { *a = 1; }");
  CHECK(sn::Program::from_file(folder.path / name).kernels() == std::vector<std::string>{"k"});
}

TEST_CASE("SPIR-V runs where the device takes it, and is a clear error elsewhere", "[opencl]") {
  sn::InputFile file(SINTER_TESTS "/spirv/block_sums.spv");
  const std::string module = file.read_string(file.remaining(), "the module");
  const auto load = [&] { return sn::Program::from_spirv(std::as_bytes(std::span(module))); };
  CHECK(has(error_of<sn::Error>([] { sn::Program::from_spirv({}); }), "not a module of SPIR-V"));
  if (!sn::properties(sn::current_device()).takes_spirv) {
    CHECK(has(error_of<sn::DeviceError>(load), "takes no SPIR-V"));
    WARN("skipped: this device runs no SPIR-V");
    return;
  }
  auto sums = sn::zeros<float>({8});
  load()["block_sums"](sn::Grid(8, 4), sn::square(sn::arange<float>(8)), sn::out(sums), 2.0F);
  CHECK(sn::round(sums + 1).to_vector() == Floats{13, 13, 13, 13, 45, 45, 45, 45});
}

TEST_CASE("literals have exactly their values' bits", "[opencl]") {
  const cl_long2 longs{{INT64_MIN, -1}};
  const Floats floats{-0.0F, 1.0F / 3, 0x1p-149F, -INFINITY};
  const sn::Program program(
      "kernel void k(global long2* a, global float4* b, global char* c) { *a = A; *b = B; *c = C; }",
      sn::define("A", longs), sn::define("B", cl_float4{{floats[0], floats[1], floats[2], floats[3]}}),
      sn::define("C", std::int8_t{-128}));
  Longs a(2);
  Floats b(4);
  std::vector<std::int8_t> c(1);
  program["k"](sn::Grid(1), sn::out(a), sn::out(b), sn::out(c));
  CHECK(a == Longs{INT64_MIN, -1});
  CHECK((b == floats && std::signbit(b[0])));
  CHECK(c[0] == -128);
  CHECK(sn::OpenClType<cl_ushort8>::name() == "ushort8");
  static_assert(sn::OpenClType<cl_ushort8>::size == 16 && sn::OpenClType<cl_ushort8>::limits().max == 65535);
}

TEST_CASE("the group library works in groups of any size and shape", "[opencl]") {
  const sn::Program program(R"(
      #include <sinter/group.cl>
      kernel void all_of_them(global const float* in, global float* out, local float* scratch) {
        const uint n = group_items(), i = group_item();
        out[i] = group_sum(in[i], scratch);
        out[n + i] = group_min(in[i], scratch);
        out[2 * n + i] = group_max(in[i], scratch);
        out[3 * n + i] = group_scan(in[i], scratch);
        out[4 * n + i] = group_scan_exclusive(in[i], scratch);
        scratch[i] = in[i];
        group_sort(scratch, n);
        out[5 * n + i] = scratch[i];
      })");
  const sn::Shape group = GENERATE(sn::Shape{1}, sn::Shape{37}, sn::Shape{4, 3, 8});
  const auto n = static_cast<std::size_t>(sn::zeros<bool>(group).size());
  Floats in(n), out(6 * n), expected(6 * n);
  for (std::size_t i = 0; i < n; ++i) in[i] = static_cast<float>((i * 29 + 5) % 23) - 7;
  program["all_of_them"](sn::Grid(group, group), in, sn::out(out), sn::local<float>(n));
  std::fill_n(&expected[0], n, std::reduce(in.begin(), in.end()));
  std::fill_n(&expected[n], n, *std::min_element(in.begin(), in.end()));
  std::fill_n(&expected[2 * n], n, *std::max_element(in.begin(), in.end()));
  std::inclusive_scan(in.begin(), in.end(), &expected[3 * n]);
  std::exclusive_scan(in.begin(), in.end(), &expected[4 * n], 0.0F);
  std::partial_sort_copy(in.begin(), in.end(), &expected[5 * n], &expected[5 * n] + n);
  CHECK(out == expected);
  CHECK(has(error_of<sn::DeviceError>([&] { program["all_of_them"](in, sn::out(out), sn::local<float>(1 << 28)); }),
            "(local float* scratch) asks for more"));
}

TEST_CASE("a kernel reads and writes 2-D images", "[opencl]") {
  if (!sn::properties(sn::current_device()).has_images) {
    WARN("skipped: this device has no images");
    return;
  }
  const sn::Program program(R"(
      kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, 255 * read_imagef(from, sampler, at + (int2)(1, 0)));
      })");
  const auto bytes = sn::reshape(sn::arange<std::uint8_t>(24), {2, 3, 4});
  const auto result = sn::Image::from_2d(sn::zeros<float>({2, 3, 4}));
  program["shift"](sn::Grid({3, 2}), sn::Image::from_2d(bytes), result, sn::Sampler{.border = sn::Border::constant});
  CHECK(sn::allclose(result.to_array<float>(), sn::pad(bytes(slice(), slice(1, none)), {{0, 0}, {0, 1}, {0, 0}})));
  CHECK(has(error_of<sn::ShapeError>([] { sn::Image::from_2d(sn::zeros<float>({2, 2, 3})); }), "1, 2 or 4 channels"));
  CHECK(has(
      error_of<sn::Error>([&] { program["shift"](sn::Grid(1), sn::Image::from_1d(bytes(0)), result, sn::Sampler()); }),
      "from) cannot take a 1-D image"));
}

TEST_CASE("a user's function fuses", "[opencl]") {
  UNDER_BOTH_SCHEDULES;
  const auto softplus = sn::elementwise<float(float)>("x", "return log1p(exp(x));");
  const auto between = sn::elementwise<bool(float, float, int, bool)>(
      "x, low, high, flips", "if (flips) return !within(x, low, high); return within(x, low, high);",
      "bool within(float x, float a, float b) { return a <= x && x < b; }");
  const auto a = stored(sn::linspace<float>(-2, 2, 50001));
  const auto y = softplus(a * 2) + 1;
  const auto inside = between(y, 2, sn::arange<int>(3, 5)(slice(), newaxis), a > 1.5);
  CHECK(measure([&] { sn::eval(y); }).launches == 1);
  CHECK(sn::allclose(y, sn::log1p(sn::exp(a * 2)) + 1));
  CHECK(sn::array_equal(inside, sn::stack({y >= 2 && y < 3, y >= 2 && y < 4}) != (a > 1.5)));
  CHECK(builds(measure([&] { sn::eval(sn::elementwise<float(float)>("x", "return log1p(exp(x));")(a * 3) + 2); })) ==
        0);
  CHECK(has(error_of<sn::BuildError>([&] { sn::eval(sn::elementwise<float(float)>("x", "\nreturn y;")(a)); }),
            "function0:2: return y;"));
  CHECK(has(error_of<sn::Error>([] { sn::elementwise<float(float)>("float x", ""); }), "must name 1 parameters"));
}

TEST_CASE("a user's reduction keeps the order of its elements", "[opencl]") {
  UNDER_BOTH_SCHEDULES;
  // Maps x -> a x + b modulo 2^16, as (a, b) in one word. Their composition is associative, and does not commute.
  const auto then = sn::reduction<unsigned>(
      "f, g", "return (f >> 16) * (g >> 16) << 16 | ((f & 65535) * (g >> 16) + g & 65535);", 1 << 16);
  const auto maps = sn::Generator(1).bits({3, 1237}) | 1 << 16;
  const std::vector<unsigned> words = maps.to_vector();
  const auto compose = [&](std::size_t first, std::size_t count, std::size_t step) {
    unsigned a = 1, b = 0;
    for (std::size_t i = first; i < first + count * step; i += step) {
      a *= words[i] >> 16;
      b = b * (words[i] >> 16) + words[i];
    }
    return a << 16 | (b & 65535);
  };
  CHECK(then(maps).item() == compose(0, words.size(), 1));
  CHECK(then(maps, 0, sn::keepdims)(0, 5).item() == compose(5, 3, 1237));
  CHECK(then(maps(slice(0)), 0)(7).item() == 1 << 16);
}
