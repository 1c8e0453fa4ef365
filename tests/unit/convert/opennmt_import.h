#pragma once

#include <gtest/gtest.h>

#include "convert/opennmt/import_config.h"
#include "pipeline/config/config.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {

inline constexpr const char* py_corpus = "data: {one: {path_src: a.en, path_tgt: a.de}}\n";
inline constexpr const char* py_transformer =
    "encoder_type: transformer\ndecoder_type: transformer\nhidden_size: 512\nposition_encoding: true\n"
    "optim: adam\ndecay_method: noam\nnormalization: tokens\n";
inline constexpr const char* tf_corpus = "data: {train_features_file: a.en, train_labels_file: a.de}\n";

// OpenNMT's files, converted, and the result loaded as a Verto config.
struct ImportedConfig {
  explicit ImportedConfig(const std::vector<std::string>& texts, OpenNmtImport request = {}) {
    Scratch folder;
    for (const std::string& text : texts) {
      request.files.push_back(folder.write(std::to_string(request.files.size() + 1) + ".yaml", text));
    }
    Findings findings;
    yaml = import_opennmt_config(request, findings);
    for (const Diagnostic& found : findings.all()) {
      (found.severity == Severity::warning ? warnings : notes) += to_string(found) + '\n';
    }
    Findings problems;
    config = load_config(folder.write("verto.yaml", yaml), {}, problems);
    for (const Diagnostic& problem : problems.all()) ADD_FAILURE() << to_string(problem) << '\n' << yaml;
  }

  // The keys have these values. An empty one means that the config does not set the key.
  [[nodiscard]] ::testing::AssertionResult sets(const std::map<std::string, std::string>& expected) const {
    std::map<std::string, std::string> values = settings_of(config);
    for (const auto& [key, value] : expected) {
      const bool is_written = config.origins.of(key).find("verto.yaml:") != std::string::npos;
      if (is_written ? values[key] == value : value.empty()) continue;
      return ::testing::AssertionFailure() << key << " is not \"" << value << "\" in\n" << yaml;
    }
    return ::testing::AssertionSuccess();
  }

  std::string yaml;
  std::string warnings;
  std::string notes;
  Config config;
};

inline ImportedConfig import_py(const std::string& keys, const std::string& corpora = py_corpus) {
  return ImportedConfig({corpora + py_transformer + keys});
}

inline ImportedConfig import_tf(const std::string& keys, const std::string& model = "Transformer") {
  return ImportedConfig({tf_corpus, keys}, {.model_type = model, .auto_config = true});
}

}  // namespace verto::testing
