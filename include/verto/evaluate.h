#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "verto/diagnostic.h"
#include "verto/progress.h"

namespace verto {

// Later releases add fields at the end of these structs, so set and read them by name.

struct EvaluateOptions {
  std::string
      tokenize;  // how BLEU finds words: 13a, intl, zh, char or none; empty goes by the references' script
  bool lowercase = false;
  std::vector<std::string> allow;  // codes of guessing checks to silence
  DiagnosticSink on_diagnostic;
  ProgressSink on_progress;
  std::vector<std::string> baseline;  // another system's translations, to test the hypotheses against
};

// By the bootstrap: the mean of a score over resampled lines, and the range of 95% of them.
struct Interval {
  double mean = 0;
  double low = 0;
  double high = 0;
};

// From 0 to 100, as sacreBLEU 2 computes them.
struct Scores {
  double bleu = 0;
  double chrf = 0;
  std::string bleu_signature;
  std::string chrf_signature;
  std::int64_t lines = 0;

  // BLEU's parts. Arrays are by n-gram order, from 1, and lengths are in words.
  std::array<double, 4> precisions{};
  std::array<std::int64_t, 4> matches{};
  std::array<std::int64_t, 4> totals{};
  double brevity_penalty = 0;
  std::int64_t hypothesis_length = 0;
  std::int64_t reference_length = 0;

  double chrfpp = 0;  // chrF++
  double ter = 0;     // lower is better, and it may pass 100
  std::string chrfpp_signature;
  std::string ter_signature;
  // Both by the name of a score, such as "bleu".
  std::map<std::string, Interval> intervals;
  std::map<std::string, double> p_values;  // of the paired bootstrap test against a baseline, if there is one
};

// What `verto evaluate` does. Each of `references` has a line for every hypothesis. Failures throw Error.
Scores evaluate(std::span<const std::string> hypotheses, std::span<const std::vector<std::string>> references,
                const EvaluateOptions& options = {});

}  // namespace verto
