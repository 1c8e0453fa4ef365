#include "model/freezing.h"

#include <gtest/gtest.h>

#include "libtorch/gpu/training.h"
#include "unit/libtorch/backend_probes.h"
#include "unit/libtorch/fake_gpu.h"

namespace verto::testing {
namespace {

Backend decaying_backend(bool on_gpu, const Tuning& tuning = {}) {
  const Architecture architecture = odd_architecture();
  const AdamSettings adam{.weight_decay = 0.5};
  return with_random_weights(
      on_gpu ? std::make_unique<gpu::Training>(architecture, Objective(), adam,
                                               Placement{.precision = Precision::float32}, lone_worker(),
                                               std::make_unique<FakeGpu>(true), tuning)
             : libtorch_training().open(architecture, {}, adam, {Device::cpu}, lone_worker(), tuning),
      architecture);
}

TEST(Freezing, FrozenTensorsStayAndTheRestMoveAsIfAloneInTheNorm) {
  const TensorTable table(odd_architecture());
  const Update update = random_update(10, 10);
  const std::vector<float> before = random_weights(odd_architecture());
  const std::vector<TensorSlot> frozen = frozen_tensors(table, {"embeddings", "encoder.1"}, "");
  ASSERT_EQ(frozen.size(), 14U);
  for (const bool on_gpu : {false, true}) {
    const FirstStep free(*decaying_backend(on_gpu), update);
    const Backend backend = decaying_backend(on_gpu, {frozen});
    const FirstStep step(*backend, update, /*clip_norm=*/0.01);
    const std::vector<float> after = weights_of(*backend);
    EXPECT_EQ(std::ssize(step.moment), TensorTable(odd_architecture(), {frozen}).trained_size);

    double squares = 0;  // of the gradient outside the frozen tensors
    for (TensorSlot slot = 0; slot < table.tensors.size(); ++slot) {
      const TensorSpec& spec = table.tensors[slot];
      const auto part = [&](const std::vector<float>& all) {
        return std::span(all).subspan(spec.offset, spec.shape.count());
      };
      const bool is_frozen = std::ranges::binary_search(frozen, slot);
      EXPECT_EQ(std::ranges::equal(part(before), part(after)), is_frozen) << spec.name;
      for (const float moment : part(free.moment)) squares += is_frozen ? 0 : std::pow(10 * moment, 2);
    }
    EXPECT_NEAR(step.stats.norm / std::sqrt(squares), 1, 1e-4) << on_gpu;
    EXPECT_LT(step.stats.norm, 0.99 * free.stats.norm);
  }
}

TEST(Freezing, OneBiasCanBeAllThatTrains) {
  const TensorTable table(odd_architecture());
  const Backend backend = decaying_backend(
      false,
      {frozen_tensors(table, {"embeddings", "encoder", "decoder.0", "decoder.1", "decoder.norm.gain"}, "")});
  const std::vector<float> curve = loss_curve(*backend, random_update(10, 10), 3);
  EXPECT_LT(curve.back(), curve.front());
}

}  // namespace
}  // namespace verto::testing
