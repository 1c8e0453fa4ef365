#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/shards/validation_text.h"
#include "training/checkpoint.h"
#include "verto/diagnostic.h"

namespace verto::pipeline {

// Each text is printable, and shortened if long.
struct SampleTranslation {
  std::string source;
  std::string reference;
  std::string output;
};

struct SampleSet {
  std::int64_t step = 0;
  std::vector<SampleTranslation> samples;
};

// A few pairs, spread evenly, and the same ones at every validation.
std::vector<SampleTranslation> choose_samples(const data::ValidationText& text,
                                              std::span<const std::string> translations);

// A diagnostic that belongs to a moment of the run, so that no later start would raise it again.
struct Incident {
  std::int64_t step = 0;
  bool on_resuming = false;
  Diagnostic diagnostic;
};

// report.json: what the page and TensorBoard show, and no other file of the run holds. Its size is bounded.
struct RunNotes {
  static constexpr std::size_t most_sample_sets = 30;
  static constexpr std::int64_t most_incidents_of_a_code = 10;

  std::vector<SampleSet> sample_sets;  // oldest first, like the incidents
  std::vector<Incident> incidents;

  // The oldest make way, but never the samples of `best_step`.
  void add(SampleSet set, std::int64_t best_step);
  void add(Incident incident);

  // Drops what came after a checkpoint, which the run is about to do again.
  void cut_after(const training::TrainingState& resumed);

  [[nodiscard]] const SampleSet* samples_at(std::int64_t step) const;
};

// Empty if the file is missing or unreadable: nothing depends on it.
RunNotes read_notes(const std::filesystem::path& path);
void write_notes(const std::filesystem::path& path, const RunNotes& notes);

}  // namespace verto::pipeline
