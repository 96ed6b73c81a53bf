// The likelihood of one long sequence under a hidden Markov model, by the scaled forward recursion.
#include "apps.hpp"

APP(hmm_forward) {
  const int states = 64, steps = longer(gpu ? 4000 : 2000), period = 100;
  const auto moves = stored(noise<float>({states, states}, 1) / 32), emits = noise<float>({period, states}, 2);
  return [=] {
    auto belief = sn::full<float>({states}, 1.0f / states), likelihood = sn::zeros<float>({});
    for (int step = 0; step < steps; ++step) {
      belief = sn::matmul(belief, moves) * emits(step % period);
      const auto total = sn::sum(belief);
      belief /= total;
      likelihood += sn::log(total);
    }
    return Figures{likelihood.item(), sn::max(belief).item()};
  };
}
