#pragma once

#include "system/train_fixture.h"

namespace verto::testing {

inline std::vector<std::string> every_method() {
  return {"train.average_decay=0.9", "train.consistency=2.5", "train.both_directions=1.5",
          "train.subword_sampling=0.05", "data.train.tag=de"};
}

// What holds for any setting of the training methods.
class MethodFixture : public TrainFixture {
 protected:
  // 4 and then 5 steps, over three epochs, leave the same bytes as 9 at once.
  void expect_exact_resume(const Settings& method) {
    const Settings settings = with(method, {"train.valid_every=3", "train.valid_metric=loss"});
    ASSERT_TRUE(train(with(settings, {"train.max_steps=9", "run_dir=straight"})).succeeded());
    ASSERT_TRUE(train(with(settings, {"train.max_steps=4"})).succeeded());
    ASSERT_TRUE(train(with(settings, {"train.max_steps=9"})).succeeded());
    expect_same_tensors("straight", 9);
  }

  void expect_same_tensors(const std::string& other, std::int64_t step) {
    for (const auto& entry : std::filesystem::directory_iterator(checkpoint(step, other))) {
      if (entry.path().extension() != ".safetensors") continue;
      EXPECT_EQ(hash_file(checkpoint(step) / entry.path().filename()), hash_file(entry.path())) << entry;
    }
  }

  std::vector<float> weights_in(const std::filesystem::path& model) {
    return load_model(folder_ / model).weights;
  }
};

}  // namespace verto::testing
