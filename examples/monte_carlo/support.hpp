#pragma once

// What the simulations share: their options, a progress line, and a mean with its standard error.

#include <chrono>
#include <cmath>
#include <iomanip>
#include <map>
#include <sinter/sinter.hpp>
#include <stdexcept>

namespace sn = sinter;
using Floats = sn::Array<float>;
using Options = std::map<std::string, double>;

/// Reads each `--name=number` over its default, and runs the simulation. Gives the exit code.
template <class Simulate>
int run(int argc, char** argv, const char* about, Options options, Simulate simulate) try {
  options["seed"] = 1;
  const Options defaults = options;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word == "--help") {
      std::cout << about << "\n\nOptions, with their defaults:\n";
      for (const auto& [name, value] : defaults) std::cout << "  --" << name << '=' << value << '\n';
      return 0;
    }
    const size_t equals = word.find('=');
    const std::string name = word.starts_with("--") && equals != std::string::npos ? word.substr(2, equals - 2) : "";
    if (!options.contains(name)) throw std::invalid_argument("there is no option " + word + "; see --help");
    char* end = nullptr;
    const double value = options[name] = std::strtod(&word[equals + 1], &end);
    if (*end != 0 || end == &word[equals + 1] || !(value >= 0 && value < 1e18))
      throw std::invalid_argument(word + " needs a number from 0 to 1e18");
  }
  sn::Generator rng(static_cast<std::uint64_t>(options.at("seed")));
  simulate(options, rng);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

inline std::int64_t count_of(const Options& options, const std::string& name, std::int64_t least) {
  const auto count = static_cast<std::int64_t>(options.at(name));
  if (count < least) throw std::invalid_argument("--" + name + " must be at least " + std::to_string(least));
  return count;
}

/// Shows nothing for a run that is soon over.
class Progress {
 public:
  void show(std::int64_t done, std::int64_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_ && !(shown_ && done == total)) return;
    std::cout << '\r' << 100 * done / total << '%' << (done == total ? "\n" : "") << std::flush;
    next_ = now + std::chrono::milliseconds(200);
    shown_ = true;
  }

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  bool shown_ = false;
};

struct Estimate {
  double mean, error;
};

inline void report(const std::string& name, const Estimate& estimate) {
  std::cout << name << ": " << std::setprecision(7) << estimate.mean << " +- " << std::setprecision(2) << estimate.error
            << '\n';
}

/// Of `count` values, which `sample(n)` makes `n` at a time. They are never stored: batches only let progress show.
template <class Sample>
Estimate estimate(std::int64_t count, std::int64_t batch, Sample sample) {
  Progress progress;
  double mean = 0;
  double squares = 0;
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t size = std::min(batch, count - done);
    const Floats values = sample(size);
    const Floats own_mean = sn::mean(values);
    const Floats own_variance = sn::var(values);
    sn::eval(own_mean, own_variance);
    const double gap = own_mean.item() - mean;
    const double share = static_cast<double>(size) / static_cast<double>(done + size);
    mean += gap * share;
    squares += own_variance.item() * static_cast<double>(size) + gap * gap * static_cast<double>(done) * share;
    progress.show(done += size, count);
  }
  return {mean, std::sqrt(squares / static_cast<double>(count - 1) / static_cast<double>(count))};
}
