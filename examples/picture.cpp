// Runs a chain of steps on pictures: picture in.jpg gray gaussian=2 sobel otsu out.png

#include <algorithm>
#include <filesystem>
#include <set>

#include "picture_steps.hpp"

namespace {

namespace fs = std::filesystem;

struct Job {
  std::vector<fs::path> inputs;
  std::vector<std::pair<size_t, double>> chain;
  fs::path output;
  Settings settings;
  std::string depth = "8";
  bool explains = false;
};

void print_help(const std::vector<Step<float>>& steps) {
  std::cout << "picture [OPTION...] FILE... STEP[=NUMBER]... OUTPUT\n\n"
               "For several files, OUTPUT is a folder. A .npy file holds floats from 0 to 1.\n\n"
               "  --border=symmetric|reflect|edge|wrap|constant\n"
               "  --depth=8|16|float  what each step gives\n"
               "  --nearest           resize and rotate do not interpolate\n"
               "  --explain           prints the kernels\n\nSteps, with their usual numbers:\n";
  for (const Step<float>& step : steps) {
    std::cout << "  " << step.name;
    if (step.usual) std::cout << '=' << *step.usual;
    std::cout << '\n';
  }
}

bool read_option(const std::string& word, Job& job) {
  constexpr std::array borders{"constant", "edge", "reflect", "symmetric", "wrap"};
  const auto* border =
      std::find_if(borders.begin(), borders.end(), [&](const std::string& name) { return word == "--border=" + name; });
  if (border != borders.end()) {
    job.settings.border = static_cast<sn::Border>(border - borders.begin());
  } else if (word == "--depth=8" || word == "--depth=16" || word == "--depth=float") {
    job.depth = word.substr(word.find('=') + 1);
  } else if (word == "--nearest") {
    job.settings.interpolation = sn::Interpolation::nearest;
  } else if (word == "--explain") {
    job.explains = true;
  } else if (word.starts_with("--")) {
    throw sn::Error("there is no option " + word + "; see --help");
  }
  return word.starts_with("--");
}

double number_in(const std::string& word, const Step<float>& step) {
  if (word == step.name) return step.usual.value_or(0);
  const char* text = &word[step.name.size() + 1];
  char* end = nullptr;
  const double number = std::strtod(text, &end);
  if (!step.usual || end == text || *end != 0)
    throw sn::Error(word + ": " + step.name + (step.usual ? " takes a number" : " takes no number"));
  return number;
}

Job read_job(const std::vector<std::string>& arguments, const std::vector<Step<float>>& steps) {
  Job job;
  std::vector<std::string> words;
  std::copy_if(arguments.begin(), arguments.end(), std::back_inserter(words),
               [&](const std::string& word) { return !read_option(word, job); });
  const auto step_in = [&](const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    return std::find_if(steps.begin(), steps.end(), [&](const Step<float>& step) { return step.name == name; });
  };
  if (words.size() < 2 || step_in(words.front()) != steps.end() || step_in(words.back()) != steps.end())
    throw sn::Error("a file to read comes first, and one to write comes last; see --help");
  job.output = words.back();
  words.pop_back();
  for (const std::string& word : words) {
    if (const auto step = step_in(word); step != steps.end()) {
      job.chain.emplace_back(step - steps.begin(), number_in(word, *step));
    } else if (job.chain.empty() && fs::exists(word)) {
      job.inputs.emplace_back(word);
    } else {
      throw sn::Error(word + (job.chain.empty() ? " is neither a file nor a step" : " is not a step") + "; see --help");
    }
  }
  return job;
}

template <class T>
void process(Job job, const fs::path& from, const fs::path& to) {
  namespace im = sn::image;
  sn::Array<T> picture;
  if (from.extension() == ".npy") {
    picture = im::convert<T>(sn::load<float>(from));
  } else if constexpr (sizeof(T) == 1) {
    picture = im::read(from);
  } else {
    picture = im::convert<T>(im::read16(from));
  }
  const std::vector<Step<T>> steps = steps_for<T>(job.settings);
  for (const auto& [step, number] : job.chain) picture = steps[step].apply(picture, number);
  if (job.explains) std::cout << sn::explain(picture);
  if (to.extension() == ".npy") {
    sn::save(to, im::convert<float>(picture));
  } else if (sizeof(T) == 2) {
    im::write16(to, im::convert<std::uint16_t>(picture));
  } else {
    im::write(to, im::convert<std::uint8_t>(picture));
  }
}

/// A bad file does not stop the others.
bool process_all(const Job& job) {
  const bool to_folder = job.inputs.size() > 1 || fs::is_directory(job.output);
  if (to_folder) fs::create_directories(job.output);
  std::set<fs::path> written;
  bool all_done = true;
  for (const fs::path& from : job.inputs) {
    try {
      const fs::path to = to_folder ? job.output / from.filename() : job.output;
      if (fs::exists(to) && fs::equivalent(from, to)) throw sn::Error("the result would replace it");
      if (!written.insert(to).second) throw sn::Error("another file's result has its name");
      (job.depth == "8"    ? process<std::uint8_t>
       : job.depth == "16" ? process<std::uint16_t>
                           : process<float>)(job, from, to);
    } catch (const sn::Error& error) {
      std::cerr << from.string() << ": " << error.what() << '\n';
      all_done = false;
    }
  }
  return all_done;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Settings unused;
  const std::vector<Step<float>> steps = steps_for<float>(unused);
  if (std::count(arguments.begin(), arguments.end(), "--help") == 0)
    return process_all(read_job(arguments, steps)) ? 0 : 1;
  print_help(steps);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
