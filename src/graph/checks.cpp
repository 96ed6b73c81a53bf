#include "graph/checks.hpp"

#include "base/containers.hpp"

namespace sinter::detail::graph {
namespace {

/// Whether the list is the merger of both already, as it is for nearly every node.
bool covers(const Checks& list, const Checks& other) {
  using Each = const std::shared_ptr<Check>&;
  return list && all_of(*list, [](Each check) { return check->state == Check::State::open; }) &&
         (!other ||
          all_of(*other, [&](Each check) { return check->state == Check::State::passed || contains(*list, check); }));
}

}  // namespace

Checks merge(const Checks& a, const Checks& b) {
  if (covers(a, b)) return a;
  if (covers(b, a)) return b;
  std::vector<std::shared_ptr<Check>> open;
  for (const Checks* list : {&a, &b}) {
    for (size_t i = 0; *list && i < (*list)->size(); ++i) {
      const std::shared_ptr<Check>& check = (**list)[i];
      const Check::State state = check->state;
      if (state == Check::State::failed) return std::make_shared<Checks::element_type>(1, check);
      if (state == Check::State::open) add_once(open, check);
    }
  }
  if (open.empty()) return nullptr;
  return std::make_shared<Checks::element_type>(std::move(open));
}

}  // namespace sinter::detail::graph
