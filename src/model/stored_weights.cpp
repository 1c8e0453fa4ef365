#include "model/stored_weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "common/text.h"
#include "model/disagreement.h"
#include "model/limits.h"

namespace verto::model {
namespace {

using TensorsByName = std::unordered_map<std::string_view, const StoredTensor*>;

TensorsByName by_name(const std::vector<StoredTensor>& stored) {
  TensorsByName tensors;
  for (const StoredTensor& tensor : stored) tensors.emplace(tensor.name, &tensor);
  return tensors;
}

// The size that most tensors give the axis, so that one odd tensor is not taken for another architecture.
std::int64_t usual_size(const TensorsByName& stored, const TensorTable& table, std::string_view axis,
                        std::int64_t stated, std::int64_t most) {
  std::map<std::int64_t, int> votes{{stated, 0}};
  for (const TensorSpec& spec : table.tensors) {
    const auto found = stored.find(spec.name);
    if (found == stored.end() || found->second->sizes.size() != spec.shape.axes().size()) continue;
    const auto size = spec.shape.with_sizes(found->second->sizes).size_of(axis);
    if (size && *size >= 1 && *size <= most) ++votes[*size];
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::int64_t rows_of(const TensorsByName& stored, const TensorSpec& embedding, std::int64_t stated) {
  const auto found = stored.find(embedding.name);
  if (found == stored.end() || found->second->sizes.size() != 2) return stated;
  const std::int64_t rows = found->second->sizes[0];
  return rows >= 1 && rows <= max_vocab ? rows : stated;
}

// Layers are numbered from 0, and named as in the table: "encoder.0.", "encoder.1."...
std::int64_t count_layers(const std::vector<StoredTensor>& stored, std::string_view stack,
                          std::int64_t stated) {
  std::vector<std::string_view> names;
  names.reserve(stored.size());
  for (const StoredTensor& tensor : stored) names.emplace_back(tensor.name);
  std::ranges::sort(names);
  std::int64_t layers = 0;
  for (; layers < max_layers; ++layers) {
    const std::string prefix = fmt::format("{}.{}.", stack, layers);
    const auto first = std::ranges::lower_bound(names, std::string_view(prefix));
    if (first == names.end() || !first->starts_with(prefix)) break;
  }
  return layers == 0 ? stated : layers;
}

// A model with every optional tensor, to learn their names from.
TensorTable fullest_table(Architecture architecture) {
  architecture.norm = NormPlacement::pre;
  architecture.tie_embeddings = Tying::none;
  architecture.output_bias = true;
  return TensorTable(architecture);
}

}  // namespace

Architecture infer_architecture(const std::vector<StoredTensor>& stored, const Architecture& stated) {
  const TensorsByName tensors = by_name(stored);
  const TensorTable full = fullest_table(stated);
  const auto has = [&](TensorSlot slot) { return tensors.contains(full.tensors[slot].name); };
  if (!has(full.output)) return stated;

  Architecture found = stated;
  found.encoder_layers = count_layers(stored, "encoder", stated.encoder_layers);
  found.decoder_layers = count_layers(stored, "decoder", stated.decoder_layers);
  found.width = usual_size(tensors, full, "width", stated.width, max_width);
  found.feed_forward = usual_size(tensors, full, "feed_forward", stated.feed_forward, max_feed_forward);
  found.target_vocab = rows_of(tensors, full.tensors[full.output], stated.target_vocab);
  found.source_vocab = rows_of(tensors, full.tensors[full.encoder.embedding], found.target_vocab);
  found.norm = has(full.decoder.final_norm->gain) ? NormPlacement::pre : NormPlacement::post;
  found.output_bias = has(*full.output_bias);
  found.tie_embeddings = has(full.encoder.embedding) ? Tying::target : Tying::all;
  if (has(full.decoder.embedding)) found.tie_embeddings = Tying::none;

  if (tensors.contains(shared_input_name)) found.tie_embeddings = Tying::inputs;
  return found;
}

std::vector<std::string> describe_odd_tensors(const std::vector<StoredTensor>& stored,
                                              const std::vector<TensorSpec>& expected) {
  TensorsByName unclaimed = by_name(stored);
  TensorGroup missing;
  TensorGroup misshapen;
  TensorGroup unknown;
  for (const TensorSpec& spec : expected) {
    const auto found = unclaimed.extract(spec.name);
    if (!found) {
      missing.add(fmt::format("{} {} is missing", spec.name, to_string(spec.shape)));
    } else if (auto problem =
                   explain_mismatch(spec.name, spec.shape.with_sizes(found.mapped()->sizes), spec.shape)) {
      misshapen.add(std::move(problem->message));
    }
  }
  for (const StoredTensor& tensor : stored) {
    if (unclaimed.contains(tensor.name))
      unknown.add(fmt::format("{} is no part of the model", quote(tensor.name)));
  }
  std::vector<std::string> facts;
  for (const TensorGroup& group : {missing, misshapen, unknown}) {
    if (group.count > 0) facts.push_back(group.summary());
  }
  return facts;
}

}  // namespace verto::model
