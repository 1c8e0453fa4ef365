#include "pipeline/plan/memory_check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/text.h"

namespace verto::pipeline {
namespace {

struct ModelSize {
  std::string_view key;
  std::int64_t model::Architecture::* field;
  std::int64_t usual;  // in the base preset
};

constexpr std::array model_sizes{ModelSize{"model.width", &model::Architecture::width, 512},
                                 ModelSize{"model.feed_forward", &model::Architecture::feed_forward, 2048},
                                 ModelSize{"model.encoder_layers", &model::Architecture::encoder_layers, 6},
                                 ModelSize{"model.decoder_layers", &model::Architecture::decoder_layers, 6},
                                 ModelSize{"model.heads", &model::Architecture::heads, 8}};

bool leaves_room(const training::TrainOptions& train, const model::Architecture& architecture,
                 std::int64_t batch_tokens, std::int64_t longest_sentence, const Host& host,
                 bool on_gpu = false) {
  constexpr double usable_share = 0.8;  // the forecast is not exact, and other programs run too
  const auto forecast = on_gpu ? training::forecast_gpu_memory : training::forecast_memory;
  return forecast(train, architecture, batch_tokens, longest_sentence).total() <=
         usable_share * static_cast<double>(on_gpu ? host.gpu_memory : host.memory);
}

// Lowers the size that stands out most, to the usual or by half, until one sentence fits.
std::optional<model::Architecture> shrink_to_fit(const training::TrainOptions& train,
                                                 model::Architecture architecture,
                                                 std::int64_t longest_sentence, const Host& host) {
  const auto excess = [&](const ModelSize& size) {
    const std::int64_t value = architecture.*size.field;
    return value == 1 ? 0 : static_cast<double>(value) / static_cast<double>(size.usual);
  };
  while (!leaves_room(train, architecture, longest_sentence, longest_sentence, host)) {
    const ModelSize& size = *std::ranges::max_element(model_sizes, {}, excess);
    std::int64_t& value = architecture.*size.field;
    if (value == 1) return std::nullopt;
    value = value > size.usual ? size.usual : value / 2;
  }
  while (architecture.width % architecture.heads != 0) --architecture.heads;
  return architecture;
}

}  // namespace

training::MemoryForecast forecast_run_memory(const training::TrainOptions& train,
                                             const model::Architecture& architecture,
                                             std::int64_t longest_sentence, const Host& host) {
  std::int64_t tokens = train.batch_tokens.value_or(longest_sentence);
  if (train.update_tokens) tokens = std::min(tokens, *train.update_tokens);
  if (train.batch_sentences) tokens = std::min(tokens, *train.batch_sentences * longest_sentence);
  training::MemoryForecast forecast =
      training::forecast_memory(train, architecture, std::max(tokens, longest_sentence), longest_sentence);
  if (train.device == Device::cuda || host.trains_on_gpu(train))
    forecast.batch = 0;  // it lies in the GPU's memory
  return forecast;
}

std::int64_t roomy_batch_tokens(const training::TrainOptions& train, const model::Architecture& architecture,
                                std::int64_t wanted, std::int64_t longest_sentence, const Host& host,
                                bool on_gpu) {
  while (wanted > longest_sentence &&
         !leaves_room(train, architecture, wanted, longest_sentence, host, on_gpu)) {
    wanted /= 2;
  }
  return std::max(wanted, longest_sentence);
}

bool check_memory(const Config& config, const model::Architecture& architecture,
                  std::int64_t longest_sentence, const Host& host, Findings& findings) {
  const training::MemoryForecast needed =
      forecast_run_memory(config.train, architecture, longest_sentence, host);
  if (needed.total() <= static_cast<double>(host.memory)) return true;
  Diagnostic diagnostic =
      Diagnostic::error(
          "too-little-memory",
          fmt::format("this run needs about {} of memory, and the machine allows {}",
                      format_bytes(needed.total()), format_bytes(static_cast<double>(host.memory))))
          .at("memory", fmt::format("{:.0f} bytes: {} for the model and its optimizer, {} for a batch",
                                    needed.total(), format_bytes(needed.model), format_bytes(needed.batch)));
  if (host.workers > 1) {
    diagnostic = diagnostic.at(
        "workers", fmt::format("are {}, and both figures are for each: those on one machine share its memory",
                               host.workers));
  }
  std::vector<std::string> changes;
  std::vector<std::string> settings;
  const auto lower = [&](std::string_view key, std::int64_t from, std::int64_t to) {
    if (to >= from) return;
    diagnostic = diagnostic.at(config.origins.of(std::string(key)), fmt::format("is {}", from));
    changes.push_back(fmt::format("{} to {}", key, to));
    settings.push_back(fmt::format("{}={}", key, to));
  };
  const bool sentence_fits =
      training::forecast_memory(config.train, architecture, longest_sentence, longest_sentence).total() <=
      static_cast<double>(host.memory);
  const auto smaller =
      sentence_fits ? architecture : shrink_to_fit(config.train, architecture, longest_sentence, host);
  if (!smaller) {
    findings.add(diagnostic.fixed_by("lower tokenizer.vocab_size, or use a machine with more memory"));
    return false;
  }
  for (const ModelSize& size : model_sizes) lower(size.key, architecture.*size.field, (*smaller).*size.field);
  if (const auto tokens = config.train.batch_tokens) {
    lower("train.batch_tokens", *tokens,
          roomy_batch_tokens(config.train, *smaller, std::min(*tokens, usual_batch_tokens), longest_sentence,
                             host));
  }
  findings.add(diagnostic.fixed_by(
      fmt::format("lower {}{}", fmt::join(changes, ", "),
                  sentence_fits ? "; train.update_tokens makes large steps out of small batches" : ""),
      std::move(settings)));
  return false;
}

}  // namespace verto::pipeline
