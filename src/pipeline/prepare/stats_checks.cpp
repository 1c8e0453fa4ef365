#include "pipeline/prepare/stats_checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "data/filters/drops.h"
#include "pipeline/prepare/validation_pairs.h"

namespace verto::pipeline {
namespace {

data::DropCounts counts_from(std::int64_t kept, const std::map<std::string, std::int64_t>& left_out) {
  data::DropCounts counts{.kept = kept};
  for (const data::DropReason reason : data::drop_reasons) {
    const auto found = left_out.find(std::string(to_string(reason)));
    if (found != left_out.end()) counts[reason] = found->second;
  }
  return counts;
}

bool is_misread(const data::CorpusNames& names, const Findings& findings) {
  return std::ranges::any_of(findings.all(), [&](const Diagnostic& found) {
    if (found.code != "pretokenized" && found.code != "wrong-encoding") return false;
    const std::string& file = found.evidence.front().origin;
    return file == names.source_file || file == names.target_file;
  });
}

void check_scored_corpus(const Config& config, const data::CorpusNames& names, data::DropCounts counts,
                         Findings& findings) {
  const bool is_empty = counts.kept == 0;
  if (is_empty && counts[data::DropReason::overlap] > 0) {
    findings.add(
        Diagnostic::error("no-validation-pairs",
                          fmt::format("the run has trained on every source of {}", names.key))
            .at(names.files(), format_count(counts[data::DropReason::overlap], "pair") + " cannot be used")
            .fixed_by("give text that is not in data.train"));
  }
  // These are not the doing of data.max_length, which report_drops would blame.
  const std::int64_t too_long = std::exchange(counts[data::DropReason::too_long], 0);
  counts.kept += too_long;
  data::report_drops(counts, names, config.data, config.origins, findings);
  if (too_long == 0) return;
  const Diagnostic found =
      is_empty
          ? Diagnostic::error("no-validation-pairs", fmt::format("every pair of {} is too long", names.key))
          : Diagnostic::warning("valid-too-long", fmt::format("{} of {} cannot be used",
                                                              format_count(too_long, "pair"), names.key));
  findings.add(found
                   .at(names.files(), fmt::format("{} with over {} on a side", format_count(too_long, "pair"),
                                                  format_count(max_validation_length, "piece")))
                   .fixed_by("split the text into one sentence a line"));
}

void check_held_out(const Config& config, const data::DataStats& stats, Findings& findings) {
  const std::string origin = config.origins.of("data.valid");
  if (stats.valid_pairs > 0) {
    const bool is_mixed = config.data.train.size() > 1;
    findings.add(
        Diagnostic::note("valid-held-out", fmt::format("holding out {} of the training text for validation",
                                                       format_count(stats.held_out, "pair")))
            .at(origin, is_mixed
                            ? "is unset, so each corpus gives pairs by its size, whatever its repeat or tag"
                            : "is unset")
            .fixed_by(is_mixed
                          ? "the best model is chosen by them: give data.valid pairs of the kind that matters"
                          : "to train on those too, give data.valid pairs of its own"));
  } else if (stats.kept().pairs > 0) {
    findings.add(Diagnostic::error("no-validation-pairs", "no pairs can be held out for validation")
                     .at(origin, stats.held_out == 0
                                     ? "is unset, and the training text has only one source sentence"
                                     : "is unset, and the pairs chosen are all too long")
                     .fixed_by("give data.valid, or more training text"));
  }
}

void check_test_size(const Config& config, const data::DataStats& stats, Findings& findings) {
  if (stats.held_for_test <= stats.kept().pairs) return;
  const std::int64_t tenth = std::max<std::int64_t>((stats.held_for_test + stats.kept().pairs) / 10, 1);
  findings.add(Diagnostic::error("test-too-large", "the test set would take over half of the corpus")
                   .at(config.origins.of("data.test"),
                       fmt::format("is {}, which leaves {} to train on", *config.data.test_pairs,
                                   format_count(stats.kept().pairs, "pair")))
                   .fixed_by(fmt::format("lower it to {}", tenth), {fmt::format("data.test={}", tenth)}));
}

void check_unknown(const Config& config, const Corpora& corpora, const std::string& side,
                   const data::UnknownStats& unknown, std::int64_t pairs, Findings& findings) {
  if (unknown.sentences == 0) return;
  std::vector<std::pair<std::string, std::int64_t>> counts(unknown.characters.begin(),
                                                           unknown.characters.end());
  std::ranges::stable_sort(counts, std::ranges::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> commonest;
  for (const auto& [character, count] : counts | std::views::take(8)) commonest.push_back(quote(character));

  const std::string message = fmt::format(
      "the {} tokenizer has no piece for some characters, which the model can then neither read nor write",
      side);
  const bool is_refused = unknown.sentences * 20 > pairs && corpora.preparation > 1;
  const Diagnostic found =
      (is_refused ? Diagnostic::error("unknown-pieces", message)
                  : Diagnostic::warning("unknown-pieces", message))
          .at("data.train",
              fmt::format("{} of {} {} sentences ({}) hold one; the commonest are {}",
                          format_count(unknown.sentences), format_count(pairs), side,
                          format_share(static_cast<double>(unknown.sentences) / static_cast<double>(pairs)),
                          fmt::join(commonest, ", ")));

  if (config.inherits_tokenizers) {
    findings.add(found.at(config.origins.of("train.init_from"), "gives the tokenizer")
                     .fixed_by("set tokenizer.type to unigram, to learn a new one; the pieces that it shares "
                               "with the old keep their embeddings",
                               {"tokenizer.type=unigram"}));
    return;
  }
  const std::string key =
      (side == "source" ? config.tokenizer.source_model.empty() : !config.tokenizer.target_model.empty())
          ? "tokenizer.target_model"
          : "tokenizer.source_model";
  findings.add(found.at(config.origins.of(key), "gives the tokenizer")
                   .fixed_by("leave tokenizer.source_model and tokenizer.target_model out, so that Verto "
                             "trains one; or train yours on this text, with --byte_fallback",
                             {"tokenizer.source_model=", "tokenizer.target_model="}));
}

}  // namespace

void check_stats(const Config& config, const Corpora& corpora, const data::DataStats& stats,
                 Findings& findings) {
  for (std::size_t index = 0; index < corpora.train.size(); ++index) {
    const data::CorpusStats& corpus = stats.corpora[index];
    if (!corpora.train[index].is_known()) continue;  // it could not be read, which has been said
    if (is_misread(corpora.train[index].names, findings)) continue;  // its drops follow from that
    data::report_drops(counts_from(corpus.pairs, corpus.left_out), corpora.train[index].names, config.data,
                       config.origins, findings, corpus.longest_read);
  }
  const auto is_about_no_pairs = [](const Diagnostic& found) { return found.code == "no-usable-pairs"; };
  if (stats.kept().pairs == 0 && corpora.training_identity() &&
      std::ranges::none_of(findings.all(), is_about_no_pairs)) {
    findings.add(
        Diagnostic::error("no-usable-pairs", "no pair is left to train on")
            .at(config.origins.of("data.train"),
                fmt::format("{} dropped, {} held out", format_count(stats.dropped_pairs(), "pair"),
                            format_count(stats.held_out)))
            .fixed_by(stats.dropped.contains("overlap")
                          ? "give data.valid and data.test text that is not in data.train; to train on it "
                            "all the same, add valid-in-train to allow"
                          : "give more training text, or loosen data.max_length and data.max_length_ratio"));
  }
  check_unknown(config, corpora, "source", stats.source_unknown, stats.kept().pairs, findings);
  check_unknown(config, corpora, "target", stats.target_unknown, stats.kept().pairs, findings);
  if (config.data.test_pairs) check_test_size(config, stats, findings);
  if (corpora.test && corpora.test->is_known())
    check_scored_corpus(config, corpora.test->names, counts_from(stats.test_pairs, stats.test_dropped),
                        findings);
  if (corpora.valid.empty()) check_held_out(config, stats, findings);
  for (std::size_t index = 0; index < std::min(corpora.valid.size(), stats.valid_sets.size()); ++index) {
    const data::SetCounts& set = stats.valid_sets[index];
    if (corpora.valid[index].is_known())
      check_scored_corpus(config, corpora.valid[index].names, counts_from(set.pairs, set.dropped), findings);
  }
}

}  // namespace verto::pipeline
