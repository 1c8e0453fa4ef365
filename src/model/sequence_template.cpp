#include "model/sequence_template.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "common/findings.h"
#include "common/language.h"
#include "common/text.h"
#include "model/tags.h"

namespace verto::model {

namespace {

void append(TokenIds& ids, const TokenIds& more) {
  ids.insert(ids.end(), more.begin(), more.end());
}

[[noreturn]] void refuse_language(std::string_view side, const std::string& wanted, const std::string& origin,
                                  const std::vector<std::string>& choices, bool can_be_added) {
  const std::string known =
      fmt::format("has the {} language{} {}", side, choices.size() == 1 ? "" : "s", fmt::join(choices, ", "));
  if (wanted.empty()) {
    throw Error(
        Diagnostic::error("language-needed",
                          fmt::format("the model has several {} languages, and none was chosen", side))
            .at(origin, "is not set")
            .at("the model", known)
            .fixed_by("choose one of them, by this code or by its usual one"));
  }
  const std::vector<std::string> matches = matching_languages(wanted, choices);
  const bool is_ambiguous = matches.size() > 1;
  const std::string other_way =
      can_be_added ? ", or add it with verto import --add-language and fine-tune" : ", or use another model";
  throw Error(Diagnostic::error("unknown-language",
                                fmt::format("the model has {} {} language {}",
                                            is_ambiguous ? "more than one" : "no", side, quote(wanted)))
                  .at(origin, "is " + quote(wanted))
                  .at("the model", known)
                  .fixed_by(is_ambiguous ? fmt::format("write {}", fmt::join(matches, " or "))
                                         : "choose one of them" + other_way));
}

std::string choose_language(std::string_view side, const std::string& wanted, const std::string& origin,
                            const std::set<std::string>& codes) {
  const std::vector<std::string> choices(codes.begin(), codes.end());
  if (codes.contains(wanted)) return wanted;
  const std::vector<std::string> matches = wanted.empty() ? choices : matching_languages(wanted, choices);
  if (matches.size() != 1) refuse_language(side, wanted, origin, choices, /*can_be_added=*/true);
  return matches.front();
}

std::set<std::string> marked_sources(const ModelInfo& info) {
  std::set<std::string> sources;
  for (const LanguageMark& mark : info.marks) sources.insert(mark.source_language);
  sources.erase("");
  return sources;
}

std::set<std::string> marked_targets(const ModelInfo& info, const std::string& source) {
  std::set<std::string> targets;
  for (const LanguageMark& mark : info.marks) {
    if (mark.source_language.empty() || source.empty() || mark.source_language == source)
      targets.insert(mark.target_language);
  }
  targets.erase("");
  return targets;
}

std::vector<std::string> tag_names(const ModelInfo& info) {
  const auto names = std::views::keys(info.tags);
  return {names.begin(), names.end()};
}

// A model without marks has the one language that it was trained on, if it says which, and those of its tags.
std::vector<std::string> own_languages(const std::string& own, std::vector<std::string> tags) {
  std::erase_if(tags, [](const std::string& tag) { return language_name(tag).empty(); });
  if (!language_name(own).empty() && matching_languages(own, tags).empty()) tags.push_back(own);
  return tags;
}

void require_own_language(std::string_view side, const std::string& wanted, const std::string& origin,
                          const std::string& own, std::vector<std::string> tags = {}) {
  if (wanted.empty() || wanted == own) return;
  const std::vector<std::string> known = own_languages(own, std::move(tags));
  if (!known.empty() && matching_languages(wanted, known).size() != 1)
    refuse_language(side, wanted, origin, known, /*can_be_added=*/false);
}

}  // namespace

void SequenceTemplate::wrap_source(TokenIds& source) const {
  source.insert(source.begin(), before_source.begin(), before_source.end());
  append(source, after_source);
}

void SequenceTemplate::wrap_target(TokenIds& target) const {
  target.insert(target.begin(), before_target.begin(), before_target.end());
}

std::vector<std::string> source_languages(const ModelInfo& info) {
  std::set<std::string> sources = marked_sources(info);
  if (sources.empty() && !info.source_language.empty()) return {info.source_language};
  // A model that is told only where to go, as MADLAD is, reads all its languages.
  if (sources.empty()) sources = marked_targets(info, "");
  return {sources.begin(), sources.end()};
}

std::vector<std::string> target_languages(const ModelInfo& info, const std::string& source) {
  if (const std::set<std::string> targets = marked_targets(info, source); !targets.empty())
    return {targets.begin(), targets.end()};
  const std::vector<std::string> known = own_languages(info.target_language, tag_names(info));
  return known.empty() && !info.target_language.empty() ? std::vector{info.target_language} : known;
}

Direction settle_direction(const ModelInfo& info, const Direction& wanted, const Direction& origins) {
  Direction settled{wanted.source_language.empty() ? info.source_language : wanted.source_language,
                    wanted.target_language.empty() ? info.target_language : wanted.target_language,
                    wanted.tag};
  const std::set<std::string> sources = marked_sources(info);
  if (!sources.empty())
    settled.source_language =
        choose_language("source", settled.source_language, origins.source_language, sources);
  if (const std::set<std::string> targets = marked_targets(info, settled.source_language); !targets.empty()) {
    // The model's usual target may not go with another source.
    if (wanted.target_language.empty() && !sources.empty() && targets.size() == 1)
      settled.target_language.clear();
    settled.target_language =
        choose_language("target", settled.target_language, origins.target_language, targets);
    return settled;
  }

  const std::vector<std::string> tags = tag_names(info);
  require_own_language("source", wanted.source_language, origins.source_language, info.source_language);
  require_own_language("target", wanted.target_language, origins.target_language, info.target_language, tags);
  if (settled.tag.empty() && !wanted.target_language.empty()) {
    const std::vector<std::string> matches = matching_languages(wanted.target_language, tags);
    if (matches.size() == 1) settled.tag = matches.front();
  }
  return settled;
}

SequenceTemplate template_for(const ModelInfo& info, const Direction& direction,
                              const std::string& tag_origin) {
  const auto suits = [](const std::string& marked, const std::string& chosen) {
    return marked.empty() || marked == chosen;
  };
  SequenceTemplate all;
  for (const LanguageMark& mark : info.marks) {
    if (!suits(mark.source_language, direction.source_language) ||
        !suits(mark.target_language, direction.target_language))
      continue;
    append(all.before_source, mark.ids.before_source);
    append(all.after_source, mark.ids.after_source);
    append(all.before_target, mark.ids.before_target);
  }
  if (const std::optional<TokenId> tag = choose_tag(info, direction.tag, tag_origin))
    all.before_source.push_back(*tag);
  return all;
}

Direction example_direction(const ModelInfo& info) {
  const auto or_else = [](const std::string& own, const std::string& other) {
    return own.empty() ? other : own;
  };
  std::vector<Direction> candidates{
      {}, {or_else(info.source_language, "en"), or_else(info.target_language, "de")}};
  for (const LanguageMark& mark : info.marks)
    candidates.push_back(
        {or_else(mark.source_language, info.marks.front().source_language), mark.target_language});
  Direction example;
  for (const Direction& candidate : candidates) {
    if (Findings().attempt([&] { example = settle_direction(info, candidate, {}); })) break;
  }
  if (info.needs_tag && !info.tags.empty()) example.tag = info.tags.begin()->first;
  return example;
}

}  // namespace verto::model
