#include "convert/huggingface/exported_ids.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/text.h"
#include "convert/huggingface/piece_names.h"
#include "model/tensor_table.h"

namespace verto::convert::huggingface {
namespace {

using ExportedRows = std::vector<ExportedRow>;

ExportedRows rows_named(const tokenizer::Tokenizer& tokenizer, const Tags& tags,
                        std::vector<Evidence>& obstacles) {
  ExportedRows rows;
  std::set<std::string> seen;
  bool is_sound = true;
  for (const std::string& name : piece_names(tokenizer, tags)) {
    if (is_sound && !(is_valid_utf8(name) && seen.insert(name).second)) {
      is_sound = false;
      obstacles.push_back({"tokenizers", fmt::format("the piece {} {}", quote(name),
                                                     is_valid_utf8(name) ? "has two ids" : "is not UTF-8")});
    }
    rows.push_back({name, static_cast<TokenId>(rows.size())});
  }
  return rows;
}

// A marker, which text never holds, whose row is what the decoder starts from.
std::optional<TokenId> marker_to_start_from(const model::Model& model) {
  const model::Architecture& architecture = model.description.info.architecture;
  const tokenizer::Tokenizer& tokenizer = model.description.tokenizers.target;
  const model::TensorTable table(architecture);
  const auto is_start = [&](TokenId id) {
    if (architecture.decoder_start) return id == architecture.decoder_start;
    const std::int64_t offset = table.tensors[table.decoder.embedding].offset + (id * architecture.width);
    return std::ranges::count(std::span(model.weights).subspan(offset, architecture.width), 0.0F) ==
           architecture.width;
  };
  for (const std::optional<TokenId> id :
       {tokenizer.id_of("<pad>"), std::optional(tokenizer.start_id()), std::optional(tokenizer.end_id())}) {
    if (id && is_start(*id) && tokenizer.decode({&*id, 1}).empty()) return id;
  }
  return std::nullopt;
}

std::string unused_marker(const ExportedRows& rows) {
  std::string name = "<pad>";
  while (std::ranges::count(rows, name, &ExportedRow::piece) > 0) name.insert(1, "_");
  return name;
}

void move_piece_to(ExportedRows& rows, const std::string& piece, TokenId row) {
  if (std::ranges::count(rows, piece, &ExportedRow::piece) == 0) rows.push_back({piece});
  rows.resize(std::max<std::size_t>(rows.size(), row + 1));
  std::swap(rows[row], *std::ranges::find(rows, piece, &ExportedRow::piece));
}

void check_markers(const model::ModelDescription& model, std::vector<Evidence>& obstacles) {
  const model::Architecture& architecture = model.info.architecture;
  const auto& [source, target] = model.tokenizers;
  if (architecture.source_end != source.end_id())
    obstacles.push_back({"architecture.source_end",
                         "is not the tokenizer's end marker, which MarianTokenizer always appends"});
  if (architecture.target_end != target.end_id())
    obstacles.push_back({"architecture.target_end", "is not the tokenizer's end marker"});
  for (const auto marker : {&tokenizer::Tokenizer::end_id, &tokenizer::Tokenizer::unknown_id}) {
    const std::string_view in_source = source.piece((source.*marker)());
    const std::string_view in_target = target.piece((target.*marker)());
    if (in_source == in_target) continue;
    obstacles.push_back(
        {"tokenizers", fmt::format("spell a marker {} and {}, but MarianTokenizer has one spelling",
                                   quote(in_source), quote(in_target))});
  }
}

}  // namespace

ExportedIds::ExportedIds(const model::Model& model)
    : end(model.description.tokenizers.target.end_id()),
      unknown(model.description.tokenizers.target.unknown_id()) {
  const tokenizer::TokenizerPair& tokenizers = model.description.tokenizers;
  const Tags& tags = model.description.info.tags;
  check_markers(model.description, obstacles);
  target = rows_named(tokenizers.target, tokenizers.shares_ids() ? tags : Tags(), obstacles);
  source = tokenizers.shares_ids() ? target : rows_named(tokenizers.source, tags, obstacles);

  start = marker_to_start_from(model).value_or(static_cast<TokenId>(target.size()));
  if (start == std::ssize(target)) target.push_back({unused_marker(target)});
  for (const TokenId marker : {start, end, unknown})
    move_piece_to(source, target[marker].piece.value(), marker);

  if (model.description.info.architecture.norm ==
      model::NormPlacement::pre) {  // Pegasus has one size for both
    source.resize(std::max(source.size(), target.size()));
    target.resize(source.size());
  }
}

TokenIds ExportedIds::source_rows_of(const TokenIds& ids) const {
  const std::set<TokenId> wanted(ids.begin(), ids.end());
  TokenIds rows;
  for (TokenId row = 0; row < std::ssize(source); ++row) {
    if (wanted.contains(source[row].id.value_or(-1))) rows.push_back(row);
  }
  return rows;
}

}  // namespace verto::convert::huggingface
