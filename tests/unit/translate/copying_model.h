#pragma once

#include "support/table_backend.h"
#include "support/toy_models.h"
#include "translate/text_translator.h"

namespace verto::testing {

// A model that gives back what it reads, so that a test sees exactly what was sent to it.
class CopyingModel : public ::testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  static std::vector<double> copy(const TokenIds& source, const TokenIds& prefix) {
    std::vector<double> weights(toy_word_tokenizer().size(), 1e-9);
    weights[source[std::min(prefix.size(), source.size() - 1)]] = 1;
    return weights;
  }

  static Lines texts_of(const std::vector<Translation>& translations) {
    Lines texts;
    for (const Translation& translation : translations) texts.push_back(translation.text);
    return texts;
  }

  const Tokenizer& tokenizer_ = toy_word_tokenizer();
  TableBackend backend_{copy};
  TextTranslator translator_{backend_, {tokenizer_, tokenizer_}, toy_model_info()};
};

}  // namespace verto::testing
