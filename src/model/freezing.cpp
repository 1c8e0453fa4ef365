#include "model/freezing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "common/findings.h"
#include "common/text.h"

namespace verto::model {
namespace {

using ModelPartList = std::map<std::string, std::vector<TensorSlot>>;

// A use of a table that has a row for each piece. Tied uses share a slot.
struct EmbeddingUse {
  std::string part;
  TensorSlot slot = 0;
};

std::array<EmbeddingUse, 3> embedding_uses(const TensorTable& table) {
  return {{{"source_embedding", table.encoder.embedding},
           {"target_embedding", table.decoder.embedding},
           {"output", table.output}}};
}

// Outside the embeddings, a part is any start of a tensor's name: "decoder", "decoder.0.cross_attention".
ModelPartList list_model_parts(const TensorTable& table) {
  ModelPartList parts;
  for (TensorSlot slot = 0; slot < table.tensors.size(); ++slot) {
    const std::string& name = table.tensors[slot].name;
    if (table.tensors[slot].shape.size_of("vocab")) {
      parts["embeddings"].push_back(slot);
      continue;
    }
    for (std::size_t end = 0; end != std::string::npos;) {
      end = name.find('.', end + 1);
      parts[name.substr(0, end)].push_back(slot);
    }
  }
  for (const EmbeddingUse& use : embedding_uses(table)) parts[use.part].push_back(use.slot);
  if (table.output_bias) parts["output"].push_back(*table.output_bias);
  return parts;
}

Diagnostic unknown_model_part(const std::string& part, const ModelPartList& known, const TensorTable& table,
                              const std::string& origin) {
  std::vector<std::string> names;
  for (const auto& entry : known) {
    if (entry.first.find('.') == std::string::npos) names.push_back(entry.first);
  }
  const auto meant = part.find('.') == std::string::npos ? nearest(part, names) : std::nullopt;
  return Diagnostic::error("unknown-part", fmt::format("the model has no part called {}", quote(part)))
      .at(origin, "lists " + quote(part))
      .at("the model",
          fmt::format("has {}; the layers encoder.0 to encoder.{} and decoder.0 to decoder.{}; and "
                      "blocks such as decoder.0.cross_attention",
                      fmt::join(names, ", "), table.encoder.sublayers.back().layer,
                      table.decoder.sublayers.back().layer))
      .fixed_by(meant ? "write " + *meant : "name one of those; list several as [encoder, embeddings]");
}

void check_tied_parts(const TensorTable& table, std::vector<std::string> parts,
                      const std::set<TensorSlot>& frozen, const std::string& origin, Findings& findings) {
  if (std::ranges::count(parts, "embeddings") > 0) return;
  std::vector<std::string> unnamed;
  for (const EmbeddingUse& use : embedding_uses(table)) {
    if (frozen.contains(use.slot) && std::ranges::count(parts, use.part) == 0) unnamed.push_back(use.part);
  }
  if (unnamed.empty()) return;
  const std::string given = fmt::format("is [{}]", fmt::join(parts, ", "));
  parts.insert(parts.end(), unnamed.begin(), unnamed.end());
  findings.add(Diagnostic::error("tied-part", "tied embeddings are one tensor, and freeze only together")
                   .at(origin, given)
                   .at("model.tie_embeddings", table.encoder.embedding == table.output   ? "is all"
                                               : table.decoder.embedding == table.output ? "is target"
                                                                                         : "is inputs")
                   .fixed_by(fmt::format("also freeze {}, or train them all", fmt::join(unnamed, " and ")),
                             {fmt::format("train.freeze=[{}]", fmt::join(parts, ", "))}));
}

}  // namespace

std::vector<TensorSlot> frozen_tensors(const TensorTable& table, const std::vector<std::string>& parts,
                                       const std::string& origin) {
  if (parts.empty()) return {};
  const ModelPartList known = list_model_parts(table);
  Findings findings;
  std::set<TensorSlot> frozen;
  for (const std::string& part : parts) {
    if (const auto found = known.find(part); found != known.end()) {
      frozen.insert(found->second.begin(), found->second.end());
    } else {
      findings.add(unknown_model_part(part, known, table, origin));
    }
  }
  if (frozen.size() == table.tensors.size()) {
    findings.add(Diagnostic::error("nothing-to-train", "every part of the model is frozen")
                     .at(origin, fmt::format("is [{}]", fmt::join(parts, ", ")))
                     .fixed_by("leave a part out of train.freeze", {"train.freeze=[encoder, embeddings]"}));
  } else {
    check_tied_parts(table, parts, frozen, origin, findings);
  }
  findings.throw_if_errors();
  return {frozen.begin(), frozen.end()};
}

}  // namespace verto::model
