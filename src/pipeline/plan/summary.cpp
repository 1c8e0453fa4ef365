#include "pipeline/plan/summary.h"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "common/text.h"

namespace verto::pipeline {
namespace {

std::string describe_pairs(const PlanSummary& plan) {
  std::int64_t dropped = 0;
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : plan.pairs_dropped) {
    dropped += count;
    reasons.push_back(fmt::format("{} {}", format_count(count), reason));
  }
  if (dropped == 0) return format_count(plan.pairs_kept) + " kept, none dropped";
  return fmt::format("{} kept, {} dropped: {}", format_count(plan.pairs_kept), format_count(dropped),
                     fmt::join(reasons, ", "));
}

std::string describe_share(const CorpusShare& corpus) {
  return fmt::format("{}: {}{}, {} of an epoch{}", corpus.name, format_count(corpus.pairs, "pair"),
                     corpus.repeat == 1 ? "" : fmt::format(" times {}", corpus.repeat),
                     format_share(corpus.share), corpus.tag.empty() ? "" : ", tagged " + corpus.tag);
}

std::string valid_files(const PlanSummary& plan) {
  return plan.valid_sets.empty() ? "" : plan.valid_sets.front().name;
}

std::string describe_lengths(const data::LengthStats& lengths) {
  return fmt::format("median {} pieces, 90% up to {}, 99% up to {}, longest {}", lengths.median,
                     lengths.percentile_90, lengths.percentile_99, lengths.longest);
}

std::string describe_start(const PlanSummary& plan) {
  if (plan.resumes_from) return fmt::format("resumes from step {}", format_count(*plan.resumes_from));
  return plan.init_from.empty() ? "from random weights" : "from the weights of " + plan.init_from;
}

Json lengths_to_json(const data::LengthStats& lengths) {
  return {{"median", lengths.median},
          {"percentile_90", lengths.percentile_90},
          {"percentile_99", lengths.percentile_99},
          {"longest", lengths.longest}};
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json whole_bytes(double bytes) {
  return bytes < 0x1p63 ? Json(std::llround(bytes)) : Json(bytes);
}

}  // namespace

std::string describe_coverage(const RunLength& length) {
  std::string epoch = "one epoch takes " + format_count(length.steps_per_epoch, "step");
  if (!length.share_seen) return epoch;
  if (*length.share_seen < 1) {
    const std::string share = format_share(*length.share_seen);
    const bool is_rough = share.starts_with("under") || share.starts_with("over");
    return fmt::format("this run sees {}{} of the corpus; {}", is_rough ? "" : "about ", share, epoch);
  }
  const double passes = std::round(*length.epochs * 10) / 10;
  return fmt::format("this run sees 100% of the corpus, {}{} in {}; {}", length.is_by_clock ? "about " : "",
                     passes == 1 ? "once" : fmt::format("{} times", passes),
                     format_count(*length.steps, "step"), epoch);
}

std::string to_string(const PlanSummary& plan) {
  std::string text = plan.is_estimate ? "plan (figures are estimates until the data is prepared)" : "plan";
  const auto row = [&](std::string_view label, const std::string& words) {
    text += fmt::format("\n  {:<12}{}", label, printable(words));
  };
  row("pairs", describe_pairs(plan));
  const auto show = [&](const CorpusPreview& preview) {
    if (!preview.columns.empty()) row("", "read from " + preview.columns);
    if (!preview.source.empty())
      row("", fmt::format("{} → {}", quote(preview.source), quote(preview.target)));
  };
  const auto origin_of = [](const std::string& name) {
    return name.empty() ? "held out from training" : "from " + name;
  };
  for (const CorpusShare& corpus : plan.corpora) {
    row("corpus", describe_share(corpus));
    show(corpus.preview);
  }
  row("source", describe_lengths(plan.source_lengths));
  row("target", describe_lengths(plan.target_lengths));
  if (plan.samples_subwords) {
    row("sampling", plan.sampling_growth
                        ? fmt::format("gives an epoch {:.2f} times the tokens", *plan.sampling_growth)
                        : "adds tokens and steps, which are counted once the data is prepared");
  }
  row("validation", fmt::format("{} {}, every {}", format_count(plan.valid_pairs, "pair"),
                                plan.valid_sets.size() > 1 ? fmt::format("in {} sets", plan.valid_sets.size())
                                                           : origin_of(valid_files(plan)),
                                format_count(plan.valid_every, "step")));
  for (const CorpusShare& set : plan.valid_sets) {
    if (plan.valid_sets.size() > 1)
      row("", fmt::format("{}: {}{}", set.name, format_count(set.pairs, "pair"),
                          &set == &plan.valid_sets.front() ? ", which choose the best model" : ""));
    show(set.preview);
  }
  if (plan.test_pairs > 0) {
    row("test",
        fmt::format("{} {}, at the end", format_count(plan.test_pairs, "pair"), origin_of(plan.test_name)));
    show(plan.test_preview);
  }
  row("vocabulary", plan.has_joint_tokenizer
                        ? format_count(plan.target_vocab) + " pieces for both languages"
                        : fmt::format("{} source and {} target pieces", format_count(plan.source_vocab),
                                      format_count(plan.target_vocab)));
  row("model", fmt::format("{}: {}", plan.model, format_count(plan.parameters, "parameter")));
  if (plan.lora_rank > 0) {
    row("adapters", fmt::format("of rank {}{}: {} to train", plan.lora_rank,
                                plan.frozen_parts.empty()
                                    ? ""
                                    : fmt::format(", but not on {}", fmt::join(plan.frozen_parts, ", ")),
                                format_count(plan.trained_parameters, "parameter")));
  } else if (!plan.frozen_parts.empty()) {
    row("frozen", fmt::format("{}: {}, which leaves {} to train", fmt::join(plan.frozen_parts, ", "),
                              format_count(plan.frozen_parameters, "parameter"),
                              format_count(plan.trained_parameters)));
  }
  if (plan.workers > 1)
    row("workers", format_count(plan.workers) + ", each with this memory and these batches");
  row("memory", fmt::format("about {}, of {}", format_bytes(plan.memory.total()),
                            format_bytes(static_cast<double>(plan.memory_available))));
  row("batches",
      fmt::format("up to {}, {} full; about {} a step", format_count(plan.batch_tokens, "token"),
                  format_share(plan.batch_fill), format_count(std::llround(plan.pairs_per_step), "pair")));
  row("schedule", fmt::format("the learning rate peaks at {} after a warm-up of {}", plan.learning_rate,
                              format_count(plan.warmup_steps, "step")));
  row("length", describe_coverage(plan.length));
  if (plan.both_directions > 0)
    row("directions", fmt::format("both until epoch {}, then source to target", plan.both_directions));
  row("start", describe_start(plan));
  row("stop", plan.stopping_rule);
  return text;
}

Json plan_to_json(const PlanSummary& plan) {
  Json corpora = Json::array();
  for (const CorpusShare& corpus : plan.corpora) {
    corpora.push_back({{"name", corpus.name},
                       {"pairs", corpus.pairs},
                       {"repeat", corpus.repeat},
                       {"share", corpus.share},
                       {"tag", or_null(corpus.tag)},
                       {"columns", or_null(corpus.preview.columns)},
                       {"sample", {{"source", corpus.preview.source}, {"target", corpus.preview.target}}}});
  }
  const RunLength& length = plan.length;
  return {{"is_estimate", plan.is_estimate},
          {"pairs_kept", plan.pairs_kept},
          {"pairs_dropped", plan.pairs_dropped},
          {"corpora", corpora},
          {"source_lengths", lengths_to_json(plan.source_lengths)},
          {"target_lengths", lengths_to_json(plan.target_lengths)},
          {"sampling_growth", or_null(plan.sampling_growth)},
          {"valid_pairs", plan.valid_pairs},
          {"valid_files", or_null(valid_files(plan))},
          {"valid_every", plan.valid_every},
          {"test_pairs", plan.test_pairs},
          {"source_vocab", plan.source_vocab},
          {"target_vocab", plan.target_vocab},
          {"joint_tokenizer", plan.has_joint_tokenizer},
          {"model", plan.model},
          {"parameters", plan.parameters},
          {"frozen", plan.frozen_parts},
          {"frozen_parameters", plan.frozen_parameters},
          {"lora_rank", plan.lora_rank},
          {"trained_parameters", plan.trained_parameters},
          {"memory_bytes", whole_bytes(plan.memory.total())},
          {"memory_available_bytes", plan.memory_available},
          {"batch_tokens", plan.batch_tokens},
          {"batch_fill", plan.batch_fill},
          {"pairs_per_step", plan.pairs_per_step},
          {"pairs_per_epoch", length.pairs_per_epoch},
          {"steps_per_epoch", length.steps_per_epoch},
          {"steps", or_null(length.steps)},
          {"epochs", or_null(length.epochs)},
          {"share_seen", or_null(length.share_seen)},
          {"both_directions", plan.both_directions},
          {"learning_rate", plan.learning_rate},
          {"warmup_steps", plan.warmup_steps},
          {"stopping_rule", plan.stopping_rule},
          {"resumes_from", or_null(plan.resumes_from)},
          {"init_from", or_null(plan.init_from)}};
}

}  // namespace verto::pipeline
