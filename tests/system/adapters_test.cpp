#include "system/methods_fixture.h"

namespace verto::testing {

namespace {

class Adapters : public MethodFixture {
 protected:
  void SetUp() override { ASSERT_TRUE(train({"run_dir=base"}).succeeded()); }

  const Settings lora_{"train.init_from=base", "train.lora_rank=2"};
};

TEST_F(Adapters, ResumeExactly) {
  expect_exact_resume(with(lora_, {"train.average_decay=0.9", "train.threads=2"}));
}

TEST_F(Adapters, ChangeOnlyMatricesAndAreMergedIntoTheModel) {
  ASSERT_TRUE(train(with(lora_, {"train.valid_metric=loss"})).succeeded());
  const Model base = load_model(folder_ / "base/model");
  const Model tuned = load_model(folder_ / "run/model");
  EXPECT_EQ(tuned.description.tuning, Tuning());
  for (const TensorSpec& spec : TensorTable(base.description.info.architecture).tensors) {
    const auto part = [&](const Model& model) {
      return std::span(model.weights).subspan(spec.offset, spec.shape.count());
    };
    EXPECT_EQ(std::ranges::equal(part(base), part(tuned)), spec.role != TensorRole::matrix) << spec.name;
  }
  EXPECT_EQ(weights_in(checkpoint(4)), tuned.weights);
}

TEST_F(Adapters, ACheckpointHoldsNothingForFrozenTensors) {
  ASSERT_TRUE(train(with(lora_, {"train.valid_every=2"})).succeeded());
  for (const char* file : {"model.safetensors", "first_moment.safetensors", "second_moment.safetensors"}) {
    const SafetensorsFile stored(checkpoint(4) / file, "");
    EXPECT_EQ(stored.tensors().size(), 2 * 11) << "two for each matrix";
    for (const StoredTensor& tensor : stored.tensors())
      EXPECT_TRUE(tensor.name.ends_with(".up") || tensor.name.ends_with(".down")) << tensor.name;
  }
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder_ / "run/frozen")), 1);

  ASSERT_TRUE(run_verto(folder_, {"average", checkpoint(4), "-o", "alone"}).succeeded());
  std::filesystem::remove_all(folder_ / "run/frozen");
  EXPECT_TRUE(run_verto(folder_, {"translate", "--model", "alone"}, "dog\n").succeeded());
  EXPECT_TRUE(run_verto(folder_, {"translate", "--model", checkpoint(4)}, "dog\n")
                  .refused("damaged-file", {"frozen"}));
}

TEST_F(Adapters, NeedAModelAndKeepTheirRank) {
  EXPECT_TRUE(train({"train.lora_rank=2"}).refused("adapters-need-model", {"train.init_from"}));
  EXPECT_TRUE(train(with(lora_, {"train.freeze=[encoder, decoder]"})).refused("nothing-to-train"));
  ASSERT_TRUE(train(lora_).succeeded());
  EXPECT_TRUE(
      train(with(lora_, {"train.lora_rank=4", "train.max_steps=6"})).refused("adapters-changed", {"was 2"}));
}

}  // namespace

}  // namespace verto::testing
