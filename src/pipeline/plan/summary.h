#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/document.h"
#include "data/shards/stats.h"
#include "pipeline/prepare/corpora.h"
#include "training/memory_forecast.h"

namespace verto::pipeline {

struct CorpusShare {
  std::string name;
  std::int64_t pairs = 0;
  double repeat = 1;
  double share = 0;  // of an epoch's pairs
  std::string tag;
  CorpusPreview preview;
};

// How long a run is. Steps count from the run's start, not from a resume.
struct RunLength {
  std::int64_t pairs_per_epoch = 0;  // repeats included
  std::int64_t steps_per_epoch = 0;
  std::optional<std::int64_t> steps;  // unset when only patience ends the run
  std::optional<double> epochs;       // the same length in epochs
  std::optional<double> share_seen;  // of all corpora's pairs, at least once; set in a plan that has `epochs`
  bool is_by_clock = false;          // max_minutes ends it first, so the figures are a forecast
};

// "this run sees about 16% of the corpus; one epoch takes 625,000 steps"
std::string describe_coverage(const RunLength& length);

// What a run will do.
struct PlanSummary {
  bool is_estimate = true;  // until shards exist

  std::int64_t pairs_kept = 0;
  std::map<std::string, std::int64_t> pairs_dropped;  // by reason
  std::vector<CorpusShare> corpora;
  data::LengthStats source_lengths;
  data::LengthStats target_lengths;
  bool samples_subwords = false;
  std::optional<double> sampling_growth;  // the factor on an epoch's tokens, once shards exist
  std::int64_t valid_pairs = 0;
  std::vector<CorpusShare> valid_sets;  // empty if the pairs are held out from training
  std::int64_t test_pairs = 0;
  std::string test_name;
  CorpusPreview test_preview;

  std::int64_t source_vocab = 0;
  std::int64_t target_vocab = 0;
  bool has_joint_tokenizer = true;
  std::string model;  // "3+3 layers, width 256, 4 heads, feed-forward 1024"
  std::int64_t parameters = 0;
  training::MemoryForecast memory;
  std::int64_t memory_available = 0;
  std::int64_t workers = 1;  // memory and batches are those of each

  std::int64_t batch_tokens = 0;
  double batch_fill = 0;  // the mean share of batch_tokens that a batch uses
  double pairs_per_step = 0;
  RunLength length;
  double both_directions = 0;  // epochs
  double learning_rate = 0;
  std::int64_t warmup_steps = 0;
  std::int64_t valid_every = 0;
  std::string stopping_rule;  // "after 10 epochs"

  std::optional<std::int64_t> resumes_from;  // a step
  std::string init_from;                     // empty when resuming
  std::vector<std::string> frozen_parts;
  std::int64_t frozen_parameters = 0;
  std::int64_t lora_rank = 0;
  std::int64_t trained_parameters = 0;
};

// Lines for people, without a last line feed.
std::string to_string(const PlanSummary& plan);
Json plan_to_json(const PlanSummary& plan);

}  // namespace verto::pipeline
