// Stars that attract each other, with the diagonal masked out and the energy logged at each step.
#include "apps.hpp"

APP(gravity) {
  const int n = gpu ? 4096 : 512, steps = longer(20);
  const auto start = noise<float>({n, 3}, 1), mass = stored(noise<float>({n}, 2) / n);
  return [=] {
    const auto all = slice();
    const float dt = 0.01f;
    auto position = start, velocity = sn::zeros_like(start), energy = sn::zeros<float>({steps});
    for (int step = 0; step < steps; ++step) {
      auto dx = position(all, 0) - position(all, 0, newaxis), dy = position(all, 1) - position(all, 1, newaxis),
           dz = position(all, 2) - position(all, 2, newaxis);
      auto pull = dx * dx + dy * dy + dz * dz;
      const auto apart = pull > 0;
      pull.at(apart) = 1 / ((pull(apart) + 0.01f) * sn::sqrt(pull(apart) + 0.01f));
      velocity +=
          dt * sn::stack({sn::matmul(dx * pull, mass), sn::matmul(dy * pull, mass), sn::matmul(dz * pull, mass)}, 1);
      position += dt * velocity;
      energy.at(step) = 0.5f * sn::sum(mass(all, newaxis) * velocity * velocity);
    }
    return Figures{sn::sum(energy).item(), sn::stddev(position).item()};
  };
}
