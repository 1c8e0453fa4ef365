#include "cpu/engine/engine.h"

#include "cpu/engine/decoding.h"

namespace verto::cpu {
namespace {

class Engine : public search::InferenceBackend {
 public:
  Engine(EngineWeights weights, int threads) : model_(std::move(weights), threads) {}

  // Products are at full speed well below this many rows, and more would only fill memory.
  [[nodiscard]] search::BatchHints hints() const override {
    return {.workers = model_.thread_budget().threads, .rows = 96};
  }

  [[nodiscard]] std::unique_ptr<search::Decoding> start(std::span<const TokenIds> sources) const override {
    auto decoding = std::make_unique<EngineDecoding>(model_);
    decoding->add(sources);
    return decoding;
  }

  [[nodiscard]] std::vector<std::vector<float>> score(std::span<const TokenIds> sources,
                                                      std::span<const TokenIds> targets) const override {
    return EngineDecoding(model_).score(sources, targets);
  }

 private:
  EngineModel model_;
};

}  // namespace

std::unique_ptr<search::InferenceBackend> open_engine(model::StoredModel& model, EnginePrecision precision,
                                                      int threads) {
  EngineWeights weights(model.description().info.architecture, precision);
  model.read_weights([&](model::TensorSlot slot, std::size_t first, std::span<const float> values) {
    weights.store(slot, first, values);
  });
  return std::make_unique<Engine>(std::move(weights), threads);
}

std::unique_ptr<search::InferenceBackend> open_engine(const model::Architecture& architecture,
                                                      std::span<const float> weights,
                                                      EnginePrecision precision, int threads) {
  EngineWeights packed(architecture, precision);
  const model::TensorTable& table = packed.table();
  require_shape("the buffer of tensors", {{"values", std::ssize(weights)}}, {{"values", table.buffer_size}});
  for (model::TensorSlot slot = 0; slot < table.tensors.size(); ++slot)
    packed.store(slot, 0, weights.subspan(table.tensors[slot].offset, table.tensors[slot].shape.count()));
  return std::make_unique<Engine>(std::move(packed), threads);
}

}  // namespace verto::cpu
