// Blurs a picture, and recovers it by gradient descent: deblur picture.png out/

#include <cmath>
#include <filesystem>
#include <sinter/image.hpp>

namespace sn = sinter;
namespace im = sn::image;
using Picture = sn::Array<float>;

int main(int argc, char** argv) try {
  if (argc != 3) throw sn::Error("usage: deblur PICTURE FOLDER");
  const Picture sharp = im::convert<float>(im::gray(im::read(argv[1], 0)));
  const auto blur = [](const Picture& picture) { return im::gaussian(picture, 2); };
  const auto saved = im::convert<std::uint8_t>(blur(sharp));
  const Picture seen = im::convert<float>(saved);

  // A guess is good if its blur is what was seen, and if it is flat but for a few edges.
  const auto slope = sn::grad([&](const Picture& guess) {
    const Picture down = guess - sn::roll(guess, 1, 0), across = guess - sn::roll(guess, 1, 1);
    return sn::sum(sn::square(blur(guess) - seen)) / 2 + 4e-5 * sn::sum(sn::sqrt(down * down + across * across + 1e-4));
  });
  Picture guess = seen, before = seen;
  for (int step = 0; step < 200; ++step) {
    const Picture ahead = guess + step / (step + 3.0) * (guess - before);  // Nesterov's momentum
    before = std::exchange(guess, ahead - slope(ahead));
  }

  const std::filesystem::path folder = argv[2];
  std::filesystem::create_directories(folder);
  im::write(folder / "blurred.png", saved);
  im::write(folder / "recovered.png", im::convert<std::uint8_t>(guess));
  const auto decibels = [&](const Picture& other) {
    return -10 * std::log10(sn::mean(sn::square(other - sharp)).item());
  };
  std::cout << "Blurred: " << decibels(seen) << " dB\nRecovered: " << decibels(guess) << " dB\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
