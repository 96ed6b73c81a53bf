#pragma once

// A chart of errors against counts, with logarithmic axes, as an SVG file.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Curve {
  std::string name, colour;
  std::vector<double> errors;
};

/// The counts are the powers of two from `first_power`.
inline void plot_errors(const std::string& path, const std::string& title, int first_power,
                        const std::vector<Curve>& curves) {
  double most = 1e-300;
  for (const Curve& curve : curves) most = std::max(most, *std::max_element(curve.errors.begin(), curve.errors.end()));
  double least = most;
  for (const Curve& curve : curves)
    least = std::min(least, *std::min_element(curve.errors.begin(), curve.errors.end()));
  const int top = static_cast<int>(std::floor(std::log10(most))) + 1;
  const int bottom = std::clamp(static_cast<int>(std::floor(std::log10(least + 1e-300))), top - 9, top - 1);
  const size_t points = curves[0].errors.size();
  const auto x = [&](size_t point) { return 70 + 440 * static_cast<double>(point) / static_cast<double>(points - 1); };
  const auto y = [&](double power) { return 40 + 280 * (top - std::max<double>(power, bottom)) / (top - bottom); };

  std::ofstream svg(path);
  const auto text = [&](double left, double base, const char* anchor) -> std::ostream& {
    return svg << "<text x='" << left << "' y='" << base << "' text-anchor='" << anchor << "'>";
  };
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='620' height='370' font-family='sans-serif' font-size='13'>\n"
         "<rect width='620' height='370' fill='white'/>\n";
  text(290, 22, "middle") << title << "</text>\n";
  text(290, 360, "middle") << "Paths</text>\n";
  for (int power = bottom; power <= top; ++power) {
    svg << "<path d='M70 " << y(power) << "H510' stroke='#ddd'/>\n";
    text(62, y(power) + 4, "end") << std::pow(10, power) << "</text>\n";
  }
  for (size_t point = 0; point < points; point += 2)
    text(x(point), 338, "middle") << (size_t{1} << first_power << point) << "</text>\n";
  for (const Curve& curve : curves) {
    svg << "<polyline fill='none' stroke-width='2' stroke='" << curve.colour << "' points='";
    for (size_t point = 0; point < points; ++point) svg << x(point) << ',' << y(std::log10(curve.errors[point])) << ' ';
    svg << "'/>\n";
    text(518, y(std::log10(curve.errors.back())) + 4, "start") << curve.name << "</text>\n";
  }
  if (!(svg << "</svg>\n").flush()) throw std::runtime_error("cannot write " + path);
}
