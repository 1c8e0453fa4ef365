#include <gtest/gtest.h>

#include <numeric>

#include "bundle/backend_entry.h"
#include "support/assertions.h"
#include "unit/libtorch/small_model.h"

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

// Hypotheses branch, swap places and end at random, as in a beam search.
TEST(Inference, IncrementalDecodingEqualsFullDecoding) {
  struct Row {
    std::size_t sentence;
    TokenIds prefix;
  };
  const std::vector<TokenIds> sources = random_sentences(5, 1);
  for (const Architecture& architecture : varied_architectures()) {
    const auto backend = open_random(architecture);
    const auto decoding = backend->start(sources);
    Random random(9);
    std::vector<Row> rows{{0, {}}, {1, {}}, {2, {}}, {3, {}}, {4, {}}};
    std::vector<DecoderRow> requests{{0}, {1}, {2}, {3}, {4}};
    for (std::size_t step = 0; !rows.empty(); ++step) {
      const std::vector<Candidate> candidates = decoding->step(requests, 3, {});
      std::vector<Row> next_rows;
      requests.clear();
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::size_t sentence = rows[row].sentence;
        if (step > (sentence * 3) % 5) continue;
        for (std::uint64_t children = 1 + random.below(2); children > 0; --children) {
          const bool has_sibling = row + 1 < rows.size() && rows[row + 1].sentence == sentence;
          const std::size_t parent = row + (has_sibling ? random.below(2) : 0);
          const Candidate& chosen = candidates[(parent * 3) + random.below(3)];
          Row& child = next_rows.emplace_back(rows[parent]);
          child.prefix.push_back(chosen.token);
          requests.push_back({static_cast<std::int32_t>(parent), chosen.token});
          EXPECT_NEAR(chosen.log_probability,
                      backend->score({&sources[sentence], 1}, {&child.prefix, 1})[0].back(), 1e-4);
        }
      }
      rows = next_rows;
    }
  }
}

TEST(Inference, BannedIdsGiveUpTheirProbabilityAndExcludedOnesKeepIt) {
  const Architecture architecture = varied_architectures()[1];
  const auto backend = open_random(architecture);
  const std::vector<TokenIds> sources = random_sentences(1, 1);
  const std::vector<DecoderRow> first_row(1);
  const std::vector<Candidate> all = backend->start(sources)->step(first_row, 37, {});
  double total = 0;
  for (const Candidate& candidate : all) total += std::exp(candidate.log_probability);
  EXPECT_NEAR(total, 1, 1e-5);
  EXPECT_EQ(all[35].log_probability, -INFINITY);
  EXPECT_EQ(all[35].token + all[36].token, 0 + 36);

  const Candidate best_left = backend->start(sources)->step(first_row, 1, {&all[0].token, 1})[0];
  EXPECT_EQ(best_left.token, all[1].token);
  EXPECT_EQ(best_left.log_probability, all[1].log_probability);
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
