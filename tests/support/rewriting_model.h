#pragma once

#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <vector>
#include "support/table_backend.h"
#include "support/toy_models.h"
#include "translate/jobs.h"

namespace verto::testing {

// A model that writes what `rewrite` makes of the text that it reads, so that a test can say how it goes
// wrong.
struct RewritingModel {
  using Rewrite = std::function<std::string(const std::string&)>;

  static ModelInfo info_between(const std::string& source, const std::string& target) {
    ModelInfo info = toy_model_info();
    info.source_language = source;
    info.target_language = target;
    info.text = {.longest_source = 200, .length_ratio = 2};
    info.search.beam = 1;
    info.alignment_heads = {{}};
    return info;
  }

  explicit RewritingModel(Rewrite rewrite, const std::string& source = "en", const std::string& target = "de")
      : backend([this, rewrite = std::move(rewrite)](const TokenIds& ids, const TokenIds& prefix) {
          const Tokenizer& tokenizer = toy_word_tokenizer();
          const auto [known, is_new] = targets.try_emplace(ids);
          if (is_new) known->second = tokenizer.encode(rewrite(read.emplace_back(tokenizer.decode(ids))));
          std::vector<double> weights(tokenizer.size(), 1e-9);
          weights[prefix.size() < known->second.size() ? known->second[prefix.size()] : tokenizer.end_id()] =
              1;
          return weights;
        }),
        translator(backend, {toy_word_tokenizer(), toy_word_tokenizer()}, info_between(source, target)) {}
  RewritingModel(const RewritingModel&) = delete;
  RewritingModel& operator=(const RewritingModel&) = delete;

  std::vector<std::string> read;  // each distinct text that it was given
  std::map<TokenIds, TokenIds> targets;
  TableBackend backend;
  TextTranslator translator;
};

inline Translation through(const RewritingModel& model, const std::string& line,
                           const TranslateOptions& options = {}) {
  return TranslationJob(model.translator, options, "lines").translate(std::vector{line}).front();
}

inline std::string as_it_is(const std::string& text) {
  return text;
}

inline RewritingModel::Rewrite always(const std::string& text) {
  return [text](const std::string&) { return text; };
}

inline RewritingModel::Rewrite replacing(const std::vector<std::pair<std::string, std::string>>& changes) {
  return [changes](std::string text) {
    for (const auto& [from, to] : changes) {
      for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    }
    return text;
  };
}

inline std::string words_reversed(const std::string& text) {
  std::string reversed;
  for (const auto word : std::views::split(text, ' '))
    reversed.insert(0, std::string(word.begin(), word.end()) + (reversed.empty() ? "" : " "));
  return reversed;
}

}  // namespace verto::testing
