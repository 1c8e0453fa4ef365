#pragma once

#include <gtest/gtest.h>

#include "pipeline/prepare/prepare.h"
#include "support/corpora.h"
#include "support/sample_shards.h"
#include "support/scratch.h"
#include "tokenizer/training.h"

namespace verto::testing {

inline const Tokenizer& toy_text_tokenizer() {
  static const Tokenizer tokenizer = [] {
    const ParallelText text = toy_corpus(100);
    TokenizerText both{"the text", text.source};
    both.sentences.insert(both.sentences.end(), text.target.begin(), text.target.end());
    return train_tokenizers({&both, 1}, {.type = TokenizerType::bpe, .vocab_size = 420}, {}).front();
  }();
  return tokenizer;
}

// Remembers what it is told.
struct Transcript : Reporter {
  std::string text;
  int passes = 0;

  void say(std::string_view lines) override { text.append(lines).append("\n"); }
  void report(const Diagnostic& diagnostic) override { say(to_string(diagnostic)); }
  void end_progress() override { ++passes; }
};

// A config with a given tokenizer and validation text, and no training text yet.
class Preparing : public ::testing::Test {
 protected:
  Preparing() {
    config_.run_dir = folder_ / "run";
    config_.train.threads = 2;
    config_.tokenizer.source_model = folder_.write("toy.model", toy_text_tokenizer().model_bytes());
    config_.data.valid = {corpus("valid", toy_corpus(10, 99))};
  }

  CorpusOptions corpus(const std::string& name, const ParallelText& text) {
    return {.source = folder_.write_lines(name + ".en", text.source),
            .target = folder_.write_lines(name + ".de", text.target)};
  }

  RunState run() {
    Findings findings;
    RunState state = open_run(config_, findings);
    findings.throw_if_errors();
    return state;
  }
  Dataset prepare() { return verto::prepare(run(), transcript_); }
  DataPlan plan() {
    findings_ = Findings(config_.allow);
    return plan_data(open_run(config_, findings_), findings_, transcript_);
  }
  DataSummary assess() { return plan().summary; }
  [[nodiscard]] std::filesystem::path shards() const { return config_.run_folder().shards(); }

  [[nodiscard]] std::vector<std::string> codes() const {
    std::vector<std::string> list;
    for (const Diagnostic& found : findings_.all()) list.push_back(found.code);
    std::ranges::sort(list);
    return list;
  }

  Scratch folder_;
  Config config_;
  Findings findings_;
  Transcript transcript_;
};

}  // namespace verto::testing
