#include "api/einsum_subscripts.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>

#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

constexpr std::string_view dots = "...", arrow = "->";
constexpr size_t max_operands = 64;  // as in NumPy

class SubscriptReader {
 public:
  explicit SubscriptReader(std::string_view text) : text_(text) {}

  [[noreturn]] void fail(const std::string& cause) const {
    throw ShapeError(fmt::format("einsum: in \"{}\", {}", text_.substr(0, 200), cause));
  }

  /// The letters before an ellipsis, and those after it if there is one.
  std::pair<Labels, std::optional<Labels>> letters(std::string_view term) const {
    const auto read = [&](std::string_view part) {
      Labels labels;
      for (const char letter : part) {
        if (letter == ' ') continue;
        if ((letter < 'a' || letter > 'z') && (letter < 'A' || letter > 'Z'))
          fail("a subscript is neither a letter nor one ellipsis of three dots");
        labels.push_back(letter);
      }
      return labels;
    };
    const size_t gap = term.find(dots);
    if (gap == std::string_view::npos) return {read(term), std::nullopt};
    return {read(term.substr(0, gap)), read(term.substr(gap + dots.size()))};
  }

  /// The axes of an ellipsis broadcast, and so are counted from its end.
  static Labels with_ellipsis(Labels before, size_t count, const Labels& after) {
    for (size_t axis = count; axis-- > 0;) before.push_back(static_cast<int>(axis));
    append(before, after);
    return before;
  }

 private:
  std::string_view text_;
};

}  // namespace

EinsumSubscripts parse_subscripts(std::string_view text, const std::vector<size_t>& ranks) {
  const SubscriptReader reader(text);
  if (ranks.size() > max_operands)
    reader.fail(fmt::format("there are {} operands, and the limit is {}", ranks.size(), max_operands));
  const size_t middle = text.find(arrow);
  std::string_view inputs = text.substr(0, middle);
  const auto terms = static_cast<size_t>(std::count(inputs.begin(), inputs.end(), ',')) + 1;
  if (terms != ranks.size())
    reader.fail(fmt::format("there are subscripts for {} operands, but {} are given", terms, ranks.size()));

  EinsumSubscripts found;
  std::array<int, label_count> counts{};
  size_t broadcast = 0;
  for (const size_t rank : ranks) {
    const size_t end = std::min(inputs.find(','), inputs.size());
    const auto [before, after] = reader.letters(inputs.substr(0, end));
    inputs.remove_prefix(std::min(end + 1, inputs.size()));
    const size_t named = before.size() + (after ? after->size() : 0);
    if (after ? named > rank : named != rank)
      reader.fail(fmt::format("operand {} has {} axes, but {} subscripts", found.operands.size(), rank, named));
    broadcast = std::max(broadcast, rank - named);
    found.operands.push_back(SubscriptReader::with_ellipsis(before, rank - named, after.value_or(Labels())));
    for (const int label : found.operands.back()) ++counts[static_cast<size_t>(label)];
  }

  if (middle == std::string_view::npos) {
    found.result = SubscriptReader::with_ellipsis({}, broadcast, {});
    for (int label = 'A'; label < label_count; ++label) {
      if (counts[static_cast<size_t>(label)] == 1) found.result.push_back(label);
    }
  } else {
    const auto [before, after] = reader.letters(text.substr(middle + arrow.size()));
    if (!after && broadcast > 0) reader.fail("the result needs an ellipsis, as the operands have one");
    found.result = SubscriptReader::with_ellipsis(before, broadcast, after.value_or(Labels()));
  }
  for (const int label : found.result) {
    int& count = counts[static_cast<size_t>(label)];
    if (count <= 0)
      reader.fail(fmt::format("the result's subscript {} {}", static_cast<char>(label),
                              count == 0 ? "is in no operand" : "stands twice"));
    count = -1;
  }
  if (found.result.size() > max_rank) reader.fail(fmt::format("the result has more than {} axes", max_rank));
  return found;
}

}  // namespace sinter::detail
