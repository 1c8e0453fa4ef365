#pragma once

#include <gtest/gtest.h>

#include "pipeline/config/config.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {

inline constexpr const char* required_keys = "run_dir: run\ndata: {train: pairs.tsv}\n";

// A config's text, loaded. Findings name the file "c.yaml".
struct Loaded {
  explicit Loaded(const std::string& text, const std::vector<std::string>& overrides = {}) {
    Scratch folder;
    const std::string path = folder.write("c.yaml", text);
    Findings findings;
    findings.attempt([&] { config = load_config(path, overrides, findings); });
    for (const Diagnostic& diagnostic : findings.all()) {
      codes.push_back(diagnostic.code);
      report += to_string(diagnostic) + '\n';
    }
    for (std::size_t at = 0; (at = report.find(path)) != std::string::npos;) {
      report.replace(at, path.size(), "c.yaml");
    }
  }

  // Exactly one problem, with this code and these words.
  [[nodiscard]] ::testing::AssertionResult only(const std::string& code,
                                                std::initializer_list<std::string_view> parts = {}) const {
    if (codes == std::vector{code}) return mentions(report, parts);
    return ::testing::AssertionFailure() << "expected only " << code << ", but found:\n" << report;
  }

  Config config;
  std::vector<std::string> codes;
  std::string report;
};

}  // namespace verto::testing
