#include "model/tags.h"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "common/sentence.h"
#include "common/text.h"
#include "tokenizer/vocabulary.h"
#include "verto/diagnostic.h"

namespace verto::model {

std::string tag_name(std::string_view given) {
  if (tokenizer::is_tag_piece(given)) return std::string(given.substr(2, given.size() - 4));
  return std::string(!given.empty() && leading_tag(given) == given ? given.substr(2, given.size() - 3)
                                                                   : given);
}

tokenizer::TokenizerPair with_tag_ids(const tokenizer::TokenizerPair& tokenizers, const ModelInfo& info) {
  std::map<std::int64_t, std::string> names;
  for (const auto& [name, id] : info.tags) names[id] = name;
  std::vector<std::string> pieces = tokenizers.source.reserved();
  for (std::int64_t id = tokenizers.source.size(); id < info.architecture.source_vocab && names.contains(id);
       ++id) {
    pieces.push_back(fmt::format(">>{}<<", names[id]));
  }
  const tokenizer::Tokenizer source = tokenizers.source.with_reserved(pieces);
  if (tokenizers.is_joint()) return {source, source};
  return {source, tokenizers.shares_ids() ? tokenizers.target.with_reserved(pieces) : tokenizers.target};
}

std::optional<TokenId> choose_tag(const ModelInfo& info, std::string_view given, const std::string& origin) {
  if (given.empty() && (!info.needs_tag || info.tags.empty())) return std::nullopt;
  if (given.empty() && info.tags.size() == 1) return info.tags.begin()->second;
  const std::string name = tag_name(given);
  if (const auto found = info.tags.find(name); found != info.tags.end()) return found->second;

  const auto keys = std::views::keys(info.tags);
  const std::vector<std::string> names(keys.begin(), keys.end());
  const std::string known =
      names.empty() ? "has no tags" : fmt::format("has the tags {}", fmt::join(names, ", "));
  if (given.empty()) {
    throw Error(
        Diagnostic::error("tag-needed", "the model learns only from tagged text, and no tag was chosen")
            .at(origin, "is not set")
            .at("the model", known)
            .fixed_by("choose one of them, such as " + names.front()));
  }
  const std::optional<std::string> near = nearest(name, names);
  const std::string advice = names.empty() ? "leave the tag out" : "choose one of them";
  throw Error(Diagnostic::error("unknown-tag", "there is no tag " + quote(name))
                  .at(origin, "is " + quote(given))
                  .at("the model", known)
                  .fixed_by(near ? fmt::format("did you mean {}?", *near) : advice));
}

TokenIds never_written_ids(const ModelDescription& model) {
  const TokenIds forbidden = model.tokenizers.target.forbidden_ids();
  std::set<TokenId> ids(forbidden.begin(), forbidden.end());
  for (const auto& [name, id] : model.info.tags) {
    if (model.tokenizers.shares_ids()) ids.insert(id);
  }
  ids.erase(model.info.architecture.target_end);
  for (const LanguageMark& mark : model.info.marks) {
    for (const TokenId id : mark.ids.before_target) ids.erase(id);
  }
  return {ids.begin(), ids.end()};
}

}  // namespace verto::model
