#include "libtorch/cached_decoding.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/full_like.h>

#include <limits>
#include <numeric>

#include <algorithm>
#include "libtorch/runtime.h"
#include "libtorch/tensors.h"

namespace verto::libtorch {
namespace {

// [rows, count]
std::vector<search::Candidate> likeliest(const at::Tensor& log_probabilities, std::int64_t count) {
  const auto [best, tokens] = log_probabilities.topk(count, 1);
  const at::Tensor host_best = best.cpu().contiguous();
  const at::Tensor host_tokens = tokens.to(at::kCPU, at::kInt).contiguous();
  const auto* scores = host_best.const_data_ptr<float>();
  const auto* ids = host_tokens.const_data_ptr<TokenId>();
  std::vector<search::Candidate> candidates(host_best.numel());
  for (std::size_t index = 0; index < candidates.size(); ++index)
    candidates[index] = {ids[index], scores[index]};
  return candidates;
}

}  // namespace

CachedDecoding::CachedDecoding(const Transformer& model, const Sentences& source, int threads)
    : model_(model),
      threads_(threads),
      sentence_of_row_(source.grouping.padding().size(0)),
      source_padding_(source.grouping.padding()),
      past_(model.architecture().decoder_layers) {
  std::iota(sentence_of_row_.begin(), sentence_of_row_.end(), 0);
  const at::Tensor encoded = model.encode(source);
  for (const model::Sublayer& sublayer : model.table().decoder.sublayers) {
    if (const auto* cross = std::get_if<model::CrossAttention>(&sublayer.body))
      source_.push_back(model.project_source(*cross, encoded, source.grouping));
  }
}

std::vector<search::Candidate> CachedDecoding::step(std::span<const search::DecoderRow> rows,
                                                    std::span<const TokenId> excluded) {
  return in_libtorch(threads_, [&] {
    const at::Tensor log_probabilities = extend(rows);  // [rows, vocab]
    const std::int64_t vocab = log_probabilities.size(1);
    std::vector<std::int64_t> scored_places;  // both count through all rows
    std::vector<std::int64_t> barred_places;
    for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
      if (rows[row].forced) scored_places.push_back((row * vocab) + *rows[row].forced);
      for (const TokenId id : rows[row].wanted) scored_places.push_back((row * vocab) + id);
      for (const TokenId id : rows[row].barred) barred_places.push_back((row * vocab) + id);
    }

    const at::Device device = model_.device();
    const at::Tensor flat = log_probabilities.view(-1);
    const at::Tensor scored = scored_places.empty()
                                  ? at::Tensor()
                                  : flat.index_select(0, index_tensor(scored_places, device)).cpu();
    const double barred = -std::numeric_limits<double>::infinity();
    log_probabilities.index_fill_(1, index_tensor({excluded.begin(), excluded.end()}, device), barred);
    if (!barred_places.empty()) flat.index_fill_(0, index_tensor(barred_places, device), barred);

    std::size_t places = 1;
    for (const search::DecoderRow& row : rows) places = std::max(places, row.offered(vocab));
    const std::vector<search::Candidate> best =
        likeliest(log_probabilities, static_cast<std::int64_t>(places));
    std::vector<search::Candidate> candidates;
    const float* next = scored.defined() ? scored.const_data_ptr<float>() : nullptr;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].forced) {
        candidates.push_back({*rows[row].forced, *next++});
      } else {
        std::copy_n(&best[row * places], rows[row].offered(vocab), std::back_inserter(candidates));
      }
      for (const TokenId id : rows[row].wanted) candidates.push_back({id, *next++});
    }
    return candidates;
  });
}

Grouping CachedDecoding::follow_sentences(std::span<const search::DecoderRow> rows) {
  std::vector<std::int64_t> remaining;
  std::vector<std::int64_t> sentence_of_row;
  std::vector<std::int32_t> offsets{0};
  for (const search::DecoderRow& row : rows) {
    const std::int64_t sentence = sentence_of_row_.at(row.parent);
    if (remaining.empty() || remaining.back() != sentence) {
      remaining.push_back(sentence);
      offsets.push_back(offsets.back());
    }
    ++offsets.back();
    sentence_of_row.push_back(std::ssize(remaining) - 1);
  }
  sentence_of_row_ = std::move(sentence_of_row);

  if (std::ssize(remaining) < source_padding_.size(0)) {
    const at::Tensor kept = index_tensor(remaining, model_.device());
    source_padding_ = source_padding_.index_select(0, kept);
    for (KeysAndValues& layer : source_)
      layer = {layer.keys.index_select(0, kept), layer.values.index_select(0, kept)};
  }
  return {offsets, model_.device()};
}

at::Tensor CachedDecoding::extend(std::span<const search::DecoderRow> rows) {
  const Grouping by_sentence = follow_sentences(rows);
  std::vector<std::int64_t> parent_rows;
  std::vector<std::int64_t> last_tokens;
  for (const search::DecoderRow& row : rows) {
    parent_rows.push_back(row.parent);
    last_tokens.push_back(row.last_token);
  }
  const at::Tensor parents = index_tensor(parent_rows, model_.device());
  const at::Tensor previous = index_tensor(last_tokens, model_.device());

  const std::int64_t heads = model_.architecture().heads;
  const std::int64_t width = model_.architecture().attention_width();
  const Shape as_rows{{"rows", std::ssize(rows)}, {"width", width}};
  const Shape as_grid{{"rows", std::ssize(rows)}, {"heads", heads}, {"time", 1}, {"head", width / heads}};
  const auto appended = [&](const at::Tensor& past, const at::Tensor& latest) {
    const at::Tensor grid = reshaped(latest, as_rows, as_grid);
    return past.defined() ? at::cat({past.index_select(0, parents), grid}, 2) : grid.contiguous();
  };
  const at::Tensor bias = model_.relative_bias(model_.table().decoder, 1, position_ + 1);
  const auto to_self = [&](const model::Sublayer& sublayer, const AttentionRows& latest) {
    KeysAndValues& past = past_[sublayer.layer];
    past = {appended(past.keys, latest.keys), appended(past.values, latest.values)};
    return reshaped(Transformer::attend(reshaped(latest.queries, as_rows, as_grid), past, {}, {}, {}, bias),
                    as_grid, as_rows);
  };
  const auto to_source = [&](const model::Sublayer& sublayer, const model::CrossAttention& cross,
                             const at::Tensor& query) {
    return by_sentence.to_rows(Transformer::attend(by_sentence.to_grid(query, cross.heads),
                                                   source_[sublayer.layer], source_padding_));
  };

  const at::Tensor embedded =
      model_.embed_target(previous, at::full_like(previous, position_), position_ + 1);
  ++position_;
  return model_.log_probabilities(model_.run_stack(model_.table().decoder, embedded, {to_self, to_source}));
}

}  // namespace verto::libtorch
