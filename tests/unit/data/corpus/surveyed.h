#pragma once

#include "common/text.h"
#include "data/checks/survey.h"
#include "data/checks/validation_check.h"
#include "saved_text.h"

namespace verto::testing {

inline CorpusNames names_for(const std::string& key, const std::string& stem) {
  return {key, stem + ".en", stem + ".de", "utf-8", "default data.encoding"};
}

inline void for_each_pair(const TextPairs& pairs, const std::function<void(const TextPair&)>& visit) {
  std::int64_t line = 0;
  for (const auto& [source, target] : pairs) {
    visit({source, target, ++line, is_text(source), is_text(target)});
  }
}

inline CorpusSurvey survey_of(const TextPairs& pairs) {
  CorpusSurvey survey(names_for("data.train[0]", "train"));
  for_each_pair(pairs, [&](const TextPair& pair) { survey.add(pair); });
  return survey;
}

inline std::string printed(const Findings& findings) {
  std::string text;
  for (const Diagnostic& diagnostic : findings.all()) text += to_string(diagnostic) + "\n";
  return text;
}

inline std::string survey_report(const TextPairs& pairs) {
  const CorpusSurvey survey = survey_of(pairs);
  Findings findings;
  survey.report(findings);

  return printed(findings);
}

inline std::string validation_report(const TextPairs& valid, const TextPairs& train) {
  ValidationCheck check(names_for("data.valid", "valid"));
  for_each_pair(valid, [&](const TextPair& pair) { check.add_validation(pair); });
  const CorpusNames names = names_for("data.train[0]", "train");
  for_each_pair(train, [&](const TextPair& pair) { check.add_training(pair, names); });
  Findings findings;
  check.report(/*shared_are_dropped=*/false, findings);
  return printed(findings);
}

inline TextPairs swapped(TextPairs pairs) {
  for (auto& [source, target] : pairs) source.swap(target);
  return pairs;
}

// As if `count` source lines from `line` on were deleted, and as many appended.
inline TextPairs slipped(TextPairs pairs, std::size_t line, std::size_t count = 1) {
  for (std::size_t i = line - 1; i + count < pairs.size(); ++i) pairs[i].first.swap(pairs[i + count].first);
  return pairs;
}

// The line that a warning of misalignment names, or -1.
inline int reported_slip(const TextPairs& pairs) {
  const std::string report = survey_report(pairs);
  const std::size_t found = report.find("about line ");
  return found == std::string::npos ? -1 : std::stoi(report.substr(found + 11));
}

}  // namespace verto::testing
