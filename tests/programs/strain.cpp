// strain WAY: does ordinary work in a process that is short of memory, or has forked, and prints what came of it.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <sinter/image.hpp>
#include <sinter/opencl.hpp>
#include <sstream>

namespace {

namespace sn = sinter;

void leave_address_space(rlim_t megabytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * static_cast<rlim_t>(getpagesize()) + (megabytes << 20), RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

void report(const std::function<void()>& work) try {
  work();
  std::cout << "done" << std::endl;
} catch (const sn::Error& error) {
  std::cout << error.what() << std::endl;
}

void build_with_little_room() {
  const auto x = sn::array<int>({1, 2});
  std::cout << x + 1 << '\n';
  leave_address_space(200);
  report([&] { std::cout << x * x << '\n'; });
  report([] { sn::Program("kernel void nothing(global int* a) {}"); });
}

void read_beside_a_full_pool() {
  const auto wanted = sn::ones<std::uint8_t>({100 << 20});
  sn::eval(wanted);
  sn::eval(sn::ones<std::uint8_t>({200 << 20}));
  sn::sync();
  leave_address_space(30);
  report([&] { wanted.to_vector(); });
}

void read_with_no_room() {
  const auto noise = sn::Generator(1).integers<std::uint8_t>({8192, 8192}, 0, 256);
  const auto uncut = sn::reshape(sn::ravel(noise)(sn::slice(60466176)), {6, 6, 6, 6, 6, 6, 6, 6, 6, 6});
  sn::eval(noise, uncut);
  sn::sync();
  leave_address_space(30);
  report([&] { noise.to_vector(); });
  report([&] { std::ostringstream() << uncut; });
  // Now the pixels fit, and the file does not.
  leave_address_space(80);
  report([&] { sn::image::write_jpeg("a.jpg", noise, 100); });
  report([&] { sn::image::write("a.png", noise); });
}

void work_in_a_child() {
  const auto x = sn::array<int>({1, 2}) + 1;
  std::cout << x << std::endl;
  const auto pending = x + 1;
  if (fork() == 0) {
    alarm(20);
    report([&] { pending.to_vector(); });
    report([] { sn::array<int>({1}); });
    report(sn::sync);
    return;
  }
  int status = 0;
  wait(&status);
  std::cout << pending << " after a child that ended with " << status << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view way = argv[argc - 1];
  if (way == "build") build_with_little_room();
  if (way == "pool") read_beside_a_full_pool();
  if (way == "read") read_with_no_room();
  if (way == "fork") work_in_a_child();
}
