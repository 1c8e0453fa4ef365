#include "server/model_set.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <ranges>
#include "server/access.h"
#include "server/refusal.h"

namespace verto::server {
namespace {

constexpr const char* unnamed = "und";

std::vector<Language> or_unnamed(const std::vector<Language>& languages) {
  return languages.empty() ? std::vector<Language>{{"", unnamed, "Unnamed language"}} : languages;
}

bool is_spelt_like_a_tag(const std::string& text) {
  const std::size_t language = std::min(text.find_first_of("-_"), text.size());
  return (language == 2 || language == 3) && text.size() != language + 1 && text.size() <= 20 &&
         std::ranges::all_of(
             text, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '-' || byte == '_'; });
}

}  // namespace

ModelSet::ModelSet(std::vector<Translator> translators, std::string glossary)
    : translators_(std::move(translators)), detector_(translators_), glossary_(std::move(glossary)) {
  for (std::size_t model = 0; model < translators_.size(); ++model) add_routes(model);
  if (!glossary_.empty()) check_glossary();
}

void ModelSet::add_routes(std::size_t model) {
  const Translator& translator = translators_[model];
  const auto list = [&](const Language& language) {
    if (std::ranges::count(languages_, language.tag, &Language::tag) == 0) languages_.push_back(language);
  };
  bool is_used = false;
  for (const Language& source : or_unnamed(translator.source_languages())) {
    list(source);
    for (const Language& target : or_unnamed(translator.target_languages(source.code))) {
      list(target);
      // A model of many languages is no use from one into the same.
      if (source.tag == target.tag && translator.target_languages().size() > 1) continue;
      is_used =
          routes_[source.tag].try_emplace(target.tag, model, source.code, target.code).second || is_used;
      const bool is_own =
          source.code == translator.source_language() && target.code == translator.target_language();
      if (model == 0 && (usual_pair_.first.empty() || is_own)) usual_pair_ = {source.tag, target.tag};
    }
  }
  if (is_used) return;
  throw Error(
      Diagnostic::error("bad-argument",
                        "a model would never be used, since clients choose one by its languages")
          .at(fmt::format("--model number {}", model + 1), "has only language pairs that an earlier one has")
          .fixed_by("serve it on another port, or set its languages in its model.json"));
}

void ModelSet::check_glossary() const {
  if (!names_its_languages(glossary_) && (routes_.size() > 1 || routes_.begin()->second.size() > 1)) {
    throw Error(Diagnostic::error("ambiguous-columns",
                                  "the glossary does not say which of the language pairs it is for")
                    .at(glossary_, "names no languages")
                    .fixed_by("give it a first row that names them, such as en and de"));
  }
  for (const auto& [source, targets] : routes_) {
    if (std::ranges::any_of(targets, [&](const auto& target) { return glossary_fits(target.second); }))
      return;
  }
  const Route& usual = routes_.at(usual_pair_.first).at(usual_pair_.second);
  std::ignore = translators_.front().stream(
      {.source_language = usual.source, .target_language = usual.target, .glossary = glossary_});
}

// A file that has become unreadable is no reason to translate without its terms.
bool ModelSet::glossary_fits(const Route& route) const {
  const std::scoped_lock lock(mutex_);
  if (glossary_routes_.contains(&route)) return true;
  try {
    std::ignore = translators_[route.model].stream(
        {.source_language = route.source, .target_language = route.target, .glossary = glossary_});
    glossary_routes_.insert(&route);
    return true;
  } catch (const Error& error) {
    if (error.diagnostics().front().code != "ambiguous-columns" &&
        error.diagnostics().front().code != "no-usable-pairs")
      throw;
    return false;
  }
}

std::vector<std::string> ModelSet::targets_of(const std::string& source) const {
  if (!routes_.contains(source)) return {};
  const auto targets = std::views::keys(routes_.at(source));
  return {targets.begin(), targets.end()};
}

std::string ModelSet::find(const std::string& wanted, const std::vector<std::string>& tags,
                           std::string_view side) const {
  if (std::ranges::count(tags, wanted) > 0) return wanted;
  static const std::map<std::string, std::string> aliases{{"zt", "zh-Hant"}, {"pb", "pt-BR"}};
  if (is_spelt_like_a_tag(wanted)) {
    const auto alias = aliases.find(ascii_lower_case(wanted));
    const std::vector<std::string> matches =
        matching_languages(alias == aliases.end() ? wanted : alias->second, tags);
    if (matches.size() == 1) return matches.front();
    if (matches.empty() && std::ranges::count(tags, unnamed) > 0) return unnamed;
  }
  throw Refusal(400, fmt::format("{} is not supported as a {} language", wanted.substr(0, 40), side));
}

std::string ModelSet::find_source(const std::string& wanted) const {
  const auto sources = std::views::keys(routes_);
  return find(wanted, {sources.begin(), sources.end()}, "source");
}

std::string ModelSet::find_target(const std::string& wanted) const {
  const auto tags = std::views::transform(languages_, &Language::tag);
  return find(wanted, {tags.begin(), tags.end()}, "target");
}

const ModelSet::Route* ModelSet::route(const std::string& source, const std::string& target) const {
  for (const std::string& from : {source, std::string(unnamed)}) {
    for (const std::string& into : {target, std::string(unnamed)}) {
      if (routes_.contains(from) && routes_.at(from).contains(into)) return &routes_.at(from).at(into);
    }
  }
  return nullptr;
}

DetectedLanguage ModelSet::choose_source(const std::vector<DetectedLanguage>& detected,
                                         const std::string& target) const {
  constexpr double certain = 0.99;
  for (const DetectedLanguage& found : detected) {
    if (found.confidence > certain || found.language.tag == target ||
        route(found.language.tag, target) != nullptr)
      return found;
  }
  return {or_unnamed({}).front()};
}

const Translator* ModelSet::direct(const std::string& source, const std::string& target,
                                   TranslateOptions& options) const {
  const Route* found = route(source, target);
  if (source == target &&
      (found == nullptr || !routes_.contains(source) || !routes_.at(source).contains(target)))
    return nullptr;
  if (found == nullptr) throw MissingPair(fmt::format("{} to {} is not supported", source, target));
  options.source_language = found->source;
  options.target_language = found->target;
  if (!glossary_.empty() && glossary_fits(*found)) options.glossary = glossary_;
  return &translators_[found->model];
}

}  // namespace verto::server
