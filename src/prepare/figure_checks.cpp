#include "prepare/figure_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "corpus/drops.h"
#include "prepare/validation_pairs.h"

namespace verto {
namespace {

DropCounts counts_from(std::int64_t kept, const std::map<std::string, std::int64_t>& left_out) {
  DropCounts counts{.kept = kept};
  for (const DropReason reason : drop_reasons) {
    const auto found = left_out.find(std::string(to_string(reason)));
    if (found != left_out.end()) counts[reason] = found->second;
  }
  return counts;
}

bool is_misread(const CorpusNames& names, const Findings& findings) {
  return std::ranges::any_of(findings.all(), [&](const Diagnostic& found) {
    if (found.code != "pretokenized" && found.code != "wrong-encoding") return false;
    const std::string& file = found.evidence.front().origin;
    return file == names.source_file || file == names.target_file;
  });
}

void check_given_validation(const Config& config, const CorpusNames& names, const DataFigures& figures,
                            Findings& findings) {
  DropCounts counts = counts_from(figures.valid_pairs, figures.valid_dropped);
  // These are not the doing of data.max_length, which report_drops would blame.
  const std::int64_t too_long = std::exchange(counts[DropReason::too_long], 0);
  counts.kept += too_long;
  report_drops(counts, names, config.data, config.origins, findings);
  if (too_long == 0) return;
  const Diagnostic found =
      figures.valid_pairs == 0
          ? Diagnostic::error("no-validation-pairs", "every validation pair is too long")
          : Diagnostic::warning("valid-too-long",
                                format_count(too_long, "validation pair") + " cannot be used");
  findings.add(found
                   .at(names.files(), fmt::format("{} with over {} on a side", format_count(too_long, "pair"),
                                                  format_count(max_validation_length, "piece")))
                   .fixed_by("split the text into one sentence a line"));
}

void check_held_out(const Config& config, const DataFigures& figures, Findings& findings) {
  const std::string origin = config.origins.of("data.valid");
  if (figures.valid_pairs > 0) {
    const bool is_mixed = config.data.train.size() > 1;
    findings.add(
        Diagnostic::note("valid-held-out", fmt::format("holding out {} of the training text for validation",
                                                       format_count(figures.held_out, "pair")))
            .at(origin, is_mixed
                            ? "is unset, so each corpus gives pairs by its size, whatever its repeat or tag"
                            : "is unset")
            .fixed_by(is_mixed
                          ? "the best model is chosen by them: give data.valid pairs of the kind that matters"
                          : "to train on those too, give data.valid pairs of its own"));
  } else if (figures.kept().pairs > 0) {
    findings.add(Diagnostic::error("no-validation-pairs", "no pairs can be held out for validation")
                     .at(origin, figures.held_out == 0
                                     ? "is unset, and the training text has only one source sentence"
                                     : "is unset, and the pairs chosen are all too long")
                     .fixed_by("give data.valid, or more training text"));
  }
}

}  // namespace

void check_figures(const Config& config, const Corpora& corpora, const DataFigures& figures,
                   Findings& findings) {
  for (std::size_t index = 0; index < corpora.train.size(); ++index) {
    const CorpusFigures& corpus = figures.corpora[index];
    if (!corpora.train[index].is_known()) continue;  // it could not be read, which has been said
    if (is_misread(corpora.train[index].names, findings)) continue;  // its drops follow from that
    report_drops(counts_from(corpus.pairs, corpus.left_out), corpora.train[index].names, config.data,
                 config.origins, findings, corpus.longest_read);
  }
  const auto is_about_no_pairs = [](const Diagnostic& found) { return found.code == "no-usable-pairs"; };
  if (figures.kept().pairs == 0 && corpora.training_identity() &&
      std::ranges::none_of(findings.all(), is_about_no_pairs)) {
    findings.add(
        Diagnostic::error("no-usable-pairs", "no pair is left to train on")
            .at(config.origins.of("data.train"),
                fmt::format("{} dropped, {} held out", format_count(figures.dropped_pairs(), "pair"),
                            format_count(figures.held_out)))
            .fixed_by("give more training text, or loosen data.max_length and data.max_length_ratio"));
  }
  if (!corpora.valid) {
    check_held_out(config, figures, findings);
  } else if (corpora.valid->is_known()) {
    check_given_validation(config, corpora.valid->names, figures, findings);
  }
}

}  // namespace verto
