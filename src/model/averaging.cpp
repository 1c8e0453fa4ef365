#include "model/averaging.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "model/disagreement.h"
#include "model/tensor_table.h"

namespace verto::model {
namespace {

void compare_for_averaging(const ModelDescription& first, const ModelDescription& other, Findings& findings) {
  const auto refuse = [&](const Diagnostic& problem, std::string of_first, std::string of_other) {
    findings.add(problem.at(first.folder.string(), std::move(of_first))
                     .at(other.folder.string(), std::move(of_other))
                     .fixed_by("average checkpoints of one run, or models that were tuned from one model"));
  };
  const auto in_first = compare_architectures(first.info.architecture, other.info.architecture);
  const auto in_other = compare_architectures(other.info.architecture, first.info.architecture);
  for (std::size_t index = 0; index < in_first.size(); ++index) {
    const std::string message = "the models differ in " + in_first[index].key;
    refuse(in_first[index].is_vocabulary() ? Diagnostic::error("vocab-mismatch", message)
                                           : Diagnostic::error("architecture-mismatch", message),
           in_first[index].fact, in_other[index].fact);
  }
  for (const auto side : {&tokenizer::TokenizerPair::source, &tokenizer::TokenizerPair::target}) {
    const tokenizer::Tokenizer& one = first.tokenizers.*side;
    const tokenizer::Tokenizer& another = other.tokenizers.*side;
    if (one.size() != another.size() || one.identity() == another.identity()) continue;
    refuse(Diagnostic::error("tokenizer-mismatch", "the models have different tokenizers of the same size"),
           "has one of identity " + one.identity(), "has one of identity " + another.identity());
  }
  if (first.info.tags != other.info.tags) {
    const auto tags = [](const ModelInfo& info) {
      return fmt::format("has the tags [{}]", fmt::join(std::views::keys(info.tags), ", "));
    };
    refuse(Diagnostic::error("tokenizer-mismatch", "the models reserve their ids for different tags"),
           tags(first.info), tags(other.info));
  }
}

std::vector<ModelDescription> describe_alike(std::span<const std::filesystem::path> paths) {
  Findings findings;
  std::vector<ModelDescription> models;
  for (const std::filesystem::path& path : paths) {
    findings.attempt([&] {
      models.push_back(describe_model(find_model_folder(path)));
      compare_for_averaging(models.front(), models.back(), findings);
    });
  }
  findings.throw_if_errors();
  return models;
}

// The cosine between the layers' feed-forward weights, which is about 0 for models with different first
// weights.
double kinship(const Architecture& architecture, std::span<const double> sums,
               std::span<const float> weights) {
  const TensorTable table(architecture);
  double product = 0;
  double sums_square = 0;
  double weights_square = 0;
  for (const Stack* stack : {&table.encoder, &table.decoder}) {
    for (const Sublayer& sublayer : stack->sublayers) {
      const auto* block = std::get_if<FeedForward>(&sublayer.body);
      if (block == nullptr) continue;
      const TensorSpec& inner = table.tensors[block->inner.weight];
      for (std::int64_t at = inner.offset; at < inner.offset + inner.shape.count(); ++at) {
        product += sums[at] * weights[at];
        sums_square += sums[at] * sums[at];
        weights_square += double{weights[at]} * weights[at];
      }
    }
  }
  return product == 0 ? 1 : product / std::sqrt(sums_square * weights_square);
}

}  // namespace

Model average_models(std::span<const std::filesystem::path> paths, Findings& findings) {
  const std::vector<ModelDescription> models = describe_alike(paths);
  std::vector<double> sums;
  for (const ModelDescription& model : models) {
    const std::vector<float> weights = load_model(model.folder).weights;
    sums.resize(weights.size());
    if (const double cosine = kinship(model.info.architecture, sums, weights); cosine < 0.1) {
      findings.add(
          Diagnostic::error("unrelated-models", "the models share no history, so their mean would be noise")
              .at(model.folder.string(),
                  fmt::format("its weights have a cosine of {:.2f} to those of the models before it", cosine))
              .fixed_by("average checkpoints of one run, or models that were tuned from one model"));
    }

    std::ranges::transform(sums, weights, sums.begin(), std::plus());
  }
  Model mean{std::ranges::max(models, {}, [](const auto& model) { return model.info.trained_steps; }),
             std::vector<float>(sums.size())};
  std::ranges::transform(sums, mean.weights.begin(), [&](double sum) {
    return static_cast<float>(sum / static_cast<double>(models.size()));
  });
  return mean;
}

}  // namespace verto::model
