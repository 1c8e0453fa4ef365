#pragma once

#include <compare>
#include <string>

#include <vector>
#include "common/tokens.h"

namespace verto::model {

struct ModelInfo;

// The ids that a model wants around a pair's pieces, for tags, language codes and task prefixes alike. End
// markers come after these.
struct SequenceTemplate {
  TokenIds before_source;
  TokenIds after_source;
  TokenIds before_target;  // forced in search, and no part of the translation

  void wrap_source(TokenIds& source) const;
  void wrap_target(TokenIds& target) const;
  bool operator==(const SequenceTemplate&) const = default;
};

// Ids that apply whenever these are the languages. An empty language stands for any.
struct LanguageMark {
  std::string source_language;
  std::string target_language;
  SequenceTemplate ids;

  bool operator==(const LanguageMark&) const = default;
};

// What is asked of a model. Any part may be empty.
struct Direction {
  std::string source_language;
  std::string target_language;
  std::string tag;

  auto operator<=>(const Direction&) const = default;
};

// As the model names them. Empty if it names none. `source` is one of its own, or empty for any.
std::vector<std::string> source_languages(const ModelInfo& info);
std::vector<std::string> target_languages(const ModelInfo& info, const std::string& source);

// The direction with its languages as the model names them, and with the tag that stands for its target
// language if it has no other. The model's own languages fill any gap. Refuses a language that the model
// lacks, and none where it has several. `origins` says where each part was given.
Direction settle_direction(const ModelInfo& info, const Direction& wanted, const Direction& origins);

// For a settled direction. Refuses as choose_tag does.
SequenceTemplate template_for(const ModelInfo& info, const Direction& direction,
                              const std::string& tag_origin);

// A settled direction to show in a usage: the model's own, or else English to German, or else any that it
// has.
Direction example_direction(const ModelInfo& info);

}  // namespace verto::model
