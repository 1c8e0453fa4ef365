#include <gtest/gtest.h>

#include <numeric>

#include "cpu/engine/engine.h"
#include "model/backend_entry.h"
#include "support/assertions.h"
#include "support/backend_contract.h"
#include "support/small_model.h"

namespace verto::testing {
namespace {

std::unique_ptr<InferenceBackend> open_random(const Architecture& architecture,
                                              Precision precision = Precision::float32) {
  return libtorch_inference().open(architecture, random_weights(architecture), {Device::cpu, precision});
}

TEST(Inference, ABatchScoresLikeEachPairAlone) {
  const std::vector<TokenIds> sources = random_sentences(30, 1);
  const std::vector<TokenIds> targets = random_sentences(30, 2);
  for (const Architecture& architecture : varied_architectures()) {
    const auto backend = open_random(architecture);
    const auto together = backend->score(sources, targets);
    for (std::size_t pair = 0; pair < sources.size(); ++pair) {
      EXPECT_LT(
          largest_difference(together[pair], backend->score({&sources[pair], 1}, {&targets[pair], 1})[0]),
          1e-4);
    }
  }
}

TEST(Inference, IncrementalDecodingEqualsFullDecoding) {
  for (const Architecture& architecture : varied_architectures())
    expect_incremental_equals_full(*open_random(architecture), 1e-4);
}

TEST(Inference, BannedIdsGiveUpTheirProbabilityAndExcludedOnesKeepIt) {
  expect_bans_and_exclusions(*open_random(varied_architectures()[1]));
}

TEST(Inference, TheEngineAgreesWithLibTorch) {
  std::vector<Architecture> architectures = varied_architectures();
  Architecture& wide = architectures.emplace_back(odd_architecture());
  wide.width = 128;
  wide.heads = 2;
  wide.source_vocab = wide.target_vocab = 1100;
  std::vector<TokenIds> sources = random_sentences(30, 1);
  std::vector<TokenIds> targets = random_sentences(30, 2);
  sources[7].insert(sources[7].begin(), 300, 5);
  targets[9].insert(targets[9].begin(), 300, 6);
  for (const Architecture& architecture : architectures) {
    const auto expected = open_random(architecture)->score(sources, targets);
    const auto found = open_engine({architecture, stream_of(architecture, random_weights(architecture)),
                                    EnginePrecision::float32},
                                   1)
                           ->score(sources, targets);
    for (std::size_t pair = 0; pair < sources.size(); ++pair)
      EXPECT_LT(largest_difference(found[pair], expected[pair]), 2e-4);
  }
}

TEST(Inference, Bfloat16IsCloseToFloat32) {
  const std::vector<TokenIds> sentences = random_sentences(1, 5);
  const float difference = largest_difference(
      open_random(odd_architecture())->score(sentences, sentences)[0],
      open_random(odd_architecture(), Precision::bfloat16)->score(sentences, sentences)[0]);
  EXPECT_GT(difference, 0);
  EXPECT_LT(difference, 0.2);
}

TEST(Inference, WeightsOfAnotherSizeAreRefusedByName) {
  const std::vector<float> weights(16);
  EXPECT_TRUE(refuses([&] { libtorch_inference().open(odd_architecture(), weights, {Device::cpu}); },
                      "shape-mismatch", {"values is 16"}));
}

TEST(Inference, SaysWhichDeviceItUsesAndWhy) {
  EXPECT_EQ(libtorch_inference().choose_device(Device::cpu, "").explanation, "the CPU, as asked");
  if (machine_has_nvidia_gpu()) GTEST_SKIP() << "the rest needs a machine without a GPU";
  EXPECT_TRUE(
      mentions(libtorch_inference().choose_device(std::nullopt, "").explanation, {"CPU", "no NVIDIA GPU"}));
  EXPECT_TRUE(
      refuses([] { libtorch_inference().choose_device(Device::cuda, "--device"); }, "no-gpu", {"--device"}));
}

}  // namespace
}  // namespace verto::testing
