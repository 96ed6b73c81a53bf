#include "graph/checks.hpp"

#include "base/containers.hpp"

namespace sinter::detail::graph {

Checks merge(const Checks& a, const Checks& b) {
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
  return a && *a == open ? a : b && *b == open ? b : std::make_shared<Checks::element_type>(std::move(open));
}

}  // namespace sinter::detail::graph
