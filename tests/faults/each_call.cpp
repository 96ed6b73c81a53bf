// Makes each OpenCL call fail in turn. test_faults.py runs this under the layer, in a process of its own.

#include <filesystem>
#include <set>
#include <sinter/opencl.hpp>

#include "../support.hpp"
#include "layer.hpp"

namespace {

/// Does some work, and says whether the result is right. It can be run again, on the same arrays.
using Attempt = std::function<bool()>;

class Saboteur {
 public:
  /// Whether the attempt got as far as the fault. It must then give the right result or one of sinter's errors.
  bool strikes(std::int64_t call, bool lasting, const Attempt& attempt) {
    layer_.failed_call = nullptr;
    layer_.lasting = lasting;
    layer_.calls_until_fault = call;
    bool right = true;
    threw_ = false;
    try {
      right = attempt();
    } catch (const sn::DeviceError&) {
      threw_ = true;
    } catch (const sn::OutOfMemory&) {
      threw_ = true;
    }
    layer_.calls_until_fault = FaultLayer::never;
    const char* const failed = layer_.failed_call;
    const std::string name = failed != nullptr ? failed : "nothing";
    CAPTURE(call, lasting, name);
    CHECK(right);
    CHECK((failed != nullptr || !threw_));
    if (failed == nullptr) return false;
    ++faults;
    calls.insert(name);
    return true;
  }

  /// For what a process does once.
  void until_it_works(const Attempt& attempt) {
    for (std::int64_t call = 0; strikes(call, false, attempt) && threw_; ++call) {
    }
  }

  /// Fails each call alone, and then each with all that follow it, as when a device is lost.
  void in_turn(const std::string& work, const std::function<Attempt()>& prepare) {
    CAPTURE(work);
    REQUIRE(prepare()());
    const auto before = held();
    for (const bool lasting : {false, true}) {
      for (std::int64_t call = 0;; ++call) {
        const Attempt attempt = prepare();
        if (!strikes(call, lasting, attempt)) break;
        CAPTURE(call, lasting);
        CHECK(attempt());
        sn::sync();
      }
    }
    CHECK(held() == before);
  }

  std::int64_t faults = 0;
  std::set<std::string> calls;

 private:
  std::pair<std::int64_t, std::int64_t> held() const {
    sn::release_cached_resources();
    return {layer_.references, sn::stats().bytes_in_use};
  }

  FaultLayer& layer_ = fault_layer();
  bool threw_ = false;
};

void forget_kernels(bool on_disk) {
  sn::release_cached_resources();
  if (on_disk) std::filesystem::remove_all(std::getenv("SINTER_CACHE_DIR"));
}

void fail_lazy_work(Saboteur& saboteur) {
  for (const bool on_disk : {true, false}) {
    saboteur.in_turn("a build", [=]() -> Attempt {
      forget_kernels(on_disk);
      return [a = sn::array<int>({1, 2}) + 1] {
        const bool right = a.to_vector() == Ints{2, 3};
        forget_kernels(false);  // so that the next attempt reads what this one has saved
        return right && (a + 1).to_vector() == Ints{3, 4};
      };
    });
  }
  saboteur.in_turn("work in place, a loop, a check and a scatter", []() -> Attempt {
    auto a = sn::array(Ints(1 << 19, 1));
    for (int step = 0; step < 20; ++step) a = a + step;
    a.at(0) += 5;
    sn::add_at(a, sn::array<int>({1, 1}), 2);
    const auto picked = a(sn::array<int>({0, 1, 2})) + sn::sum(a);
    return [=] { return (picked - (191 << 19) - 9).to_vector() == Longs{196, 195, 191} && a(0).item() == 196; };
  });
  saboteur.in_turn("large copies", []() -> Attempt {
    sn::release_cached_resources();
    return [] {
      const Ints values(1'100'000, 7);
      const bool right = sn::array(values).to_vector() == values;
      sn::release_cached_resources();
      return right;
    };
  });
}

void fail_users_work(Saboteur& saboteur) {
  static constexpr const char* source =
      "typedef int whole; kernel void add(global int* a, whole k) { a[get_global_id(0)] += k; }";
  saboteur.in_turn("a user's program", []() -> Attempt {
    forget_kernels(true);
    return [] {
      Ints values{1, 2};
      const sn::Program program(source);
      program["add"](sn::inout(values), 3.0);
      return values == Ints{4, 5} && !program.code().binary.empty();
    };
  });
  saboteur.in_turn("queues and events", []() -> Attempt {
    return [add = sn::Program(source)["add"], a = sn::array<int>({1, 2})] {
      static Ints seen(2);  // a copy may outlive the attempt
      const sn::Queue queue;
      auto b = a;
      const sn::Event added = add(queue, sn::inout(b), 1);
      added.on_completion([](bool /*succeeded*/) {});
      queue.download(b, seen).wait();
      const bool timed = added.is_done() && added.times().end > 0;
      add(sn::inout(b), 1).wait();
      return timed && seen == Ints{2, 3} && b.to_vector() == Ints{3, 4} && a.to_vector() == Ints{1, 2};
    };
  });
  const sn::Device device = sn::current_device();
  const sn::DeviceProperties facts = sn::properties(device);
  saboteur.in_turn("queries, loans and images", [&]() -> Attempt {
    return [&, a = sn::array<float>({{1, 2}, {3, 4}})] {
      const sn::Loan loan(a);
      const auto same = facts.has_images ? sn::Image::from_2d(a).to_array<float>() : a;
      return sn::wrap<float>(loan.get(), {4}).to_vector() == same.to_vector() && !sn::platforms().empty() &&
             sn::properties(device).extensions == facts.extensions &&
             sn::query<std::string>(device, CL_DEVICE_NAME) == facts.name &&
             sn::adopt(sn::native_context(device), sn::native_queue(device)) == device;
    };
  });
  if (!facts.has_images) return;
  const auto sampling = []() -> Attempt {
    const sn::Program program(
        "kernel void at(image2d_t p, sampler_t s, global float* a) { *a = read_imagef(p, s, (int2)0).x; }");
    return [=, picture = sn::Image::from_2d(sn::array<float>({{8}}))] {
      Floats value(1);
      program["at"](picture, sn::Sampler(), sn::out(value));
      return value[0] == 8;
    };
  };
  saboteur.until_it_works(sampling());  // the sampler is made once
  saboteur.in_turn("a sampler", sampling);
}

}  // namespace

TEST_CASE("each OpenCL call may fail", "[.faults]") {
  fault_layer().poses_as_gpu = std::getenv("POSE_AS_GPU") != nullptr;
  Saboteur saboteur;
  saboteur.until_it_works([] { return !sn::current_device().name().empty(); });
  saboteur.until_it_works([] { return sn::native_queue(sn::current_device()) != nullptr; });
  fail_lazy_work(saboteur);
  fail_users_work(saboteur);
  std::cout << saboteur.faults << " faults in";
  for (const std::string& call : saboteur.calls) std::cout << ' ' << call;
  std::cout << std::endl;
}
