#include "cpu/engine/decoding.h"

#include <algorithm>
#include <utility>

#include "model/cost.h"

namespace verto::cpu {

EngineDecoding::EngineDecoding(const EngineModel& model)
    : model_(model),
      pass_(model),
      finder_(model, pass_),
      cache_(model::cached_activations(model.weights().table())) {}

void EngineDecoding::add(std::span<const TokenIds> sources) {
  for (const TokenIds& source : sources) {
    paths_.push_back({cache_.lengthen(nullptr, source.size()), source.size()});
    if (model_.shortlist() != nullptr)
      paths_.back().shortlist = std::make_shared<const TokenIds>(finder_.shortlist_for(source));
  }
  pass_.encode(sources, list_places(std::span(paths_).last(sources.size())));
}

std::vector<search::Candidate> EngineDecoding::step(std::span<const search::DecoderRow> rows,
                                                    std::span<const TokenId> excluded) {
  std::vector<Path> extended;
  extended.reserve(rows.size());
  std::vector<const TokenIds*> shortlists;
  shortlists.reserve(rows.size());
  for (const search::DecoderRow& row : rows) {
    const Path& parent = paths_.at(row.parent);
    extended.push_back(
        {cache_.extend(parent.last), parent.source_length, parent.written + 1, parent.shortlist});
    shortlists.push_back(row.count == search::every_token ? nullptr : parent.shortlist.get());
  }
  replace_paths(std::move(extended));

  std::span<float* const> places = list_places(paths_);
  std::vector<PassRow> inputs;
  inputs.reserve(rows.size());
  for (const Path& path : paths_) {
    inputs.push_back(pass_row(path, places, path.written - 1, rows[inputs.size()].last_token));
    places = places.subspan(path.length());
  }
  return run(inputs, rows, shortlists, excluded);
}

std::vector<PassRow> EngineDecoding::follow(std::span<const TokenIds> sources,
                                            std::span<const TokenIds> targets) {
  replace_paths({});
  add(sources);
  for (std::size_t pair = 0; pair < targets.size(); ++pair) {
    paths_[pair].written = targets[pair].size();
    paths_[pair].last = cache_.lengthen(paths_[pair].last, targets[pair].size());
  }

  std::span<float* const> places = list_places(paths_);
  std::vector<PassRow> inputs;
  for (std::size_t pair = 0; pair < targets.size(); ++pair) {
    const TokenIds& target = targets[pair];
    for (std::size_t position = 0; position < target.size(); ++position) {
      inputs.push_back(pass_row(paths_[pair], places, position, position > 0 ? target[position - 1] : 0));
    }
    places = places.subspan(paths_[pair].length());
  }

  return inputs;
}

std::vector<float> EngineDecoding::attention(const TokenIds& source, const TokenIds& target,
                                             std::span<const std::int64_t> heads) {
  const std::vector<PassRow> inputs = follow({&source, 1}, {&target, 1});
  const std::int64_t heads_in_layer = model_.weights().architecture().heads;
  std::vector<float> weights(heads.size() * target.size() * source.size());
  const AttentionWatcher copy = [&](std::size_t layer, std::size_t position, FloatRows by_head) {
    for (std::size_t index = 0; index < heads.size(); ++index) {
      if (std::cmp_not_equal(heads[index] / heads_in_layer, layer)) continue;
      std::copy_n(by_head[heads[index] % heads_in_layer], source.size(),
                  &weights[((index * target.size()) + position) * source.size()]);
    }
  };
  for (std::size_t first = 0; first < inputs.size(); first += rows_in_pass)
    pass_.decode(std::span(inputs).subspan(first, std::min(rows_in_pass, inputs.size() - first)), copy);
  return weights;
}

std::vector<std::vector<float>> EngineDecoding::score(std::span<const TokenIds> sources,
                                                      std::span<const TokenIds> targets) {
  std::vector<search::DecoderRow> rows;
  for (const TokenIds& target : targets) {
    for (const TokenId token : target) rows.push_back({.forced = token});
  }
  const std::vector<search::Candidate> forced =
      run(follow(sources, targets), rows, std::vector<const TokenIds*>(rows.size()), {});
  std::vector<std::vector<float>> scores;
  auto next = forced.begin();
  for (const TokenIds& target : targets) {
    for (float& term : scores.emplace_back(target.size())) term = next++->log_probability;
  }
  return scores;
}

void EngineDecoding::replace_paths(std::vector<Path> paths) {
  for (const Path& dropped : std::exchange(paths_, std::move(paths))) cache_.release(dropped.last);
}

std::span<float* const> EngineDecoding::list_places(std::span<const Path> paths) {
  places_.clear();
  for (const Path& path : paths) {
    places_.resize(places_.size() + path.length());
    AttentionCache::list(path.last, std::span(places_).last(path.length()));
  }
  return places_;
}

PassRow EngineDecoding::pass_row(const Path& path, std::span<float* const> places, std::size_t position,
                                 TokenId last_token) const {
  return {.token = position == 0 ? model_.weights().architecture().decoder_start : last_token,
          .position = position,
          .own_side = places.subspan(path.source_length, position + 1),
          .source = places.first(path.source_length)};
}

std::vector<search::Candidate> EngineDecoding::run(std::span<const PassRow> inputs,
                                                   std::span<const search::DecoderRow> rows,
                                                   std::span<const TokenIds* const> shortlists,
                                                   std::span<const TokenId> excluded) {
  std::size_t all = 0;
  for (const search::DecoderRow& row : rows)
    all += row.offered(model_.weights().architecture().target_vocab) + row.wanted.size();
  std::vector<search::Candidate> candidates(all);
  std::span<search::Candidate> unfilled = candidates;
  for (std::size_t first = 0; first < rows.size(); first += rows_in_pass) {
    const std::size_t size = std::min(rows_in_pass, rows.size() - first);
    pass_.decode(inputs.subspan(first, size));
    finder_.find(rows.subspan(first, size), shortlists.subspan(first, size), excluded, unfilled);
  }
  return candidates;
}

}  // namespace verto::cpu
