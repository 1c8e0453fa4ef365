#include "pipeline/report/notes.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/text.h"

namespace verto::pipeline {
namespace {

constexpr DocumentFormat notes_format{.name = "verto-report", .remedy = "delete it"};

std::string sample_text(std::string_view text) {
  constexpr int most_characters = 600;
  std::size_t end = 0;
  for (int shown = 0; shown < most_characters && end < text.size(); ++shown) next_code_point(text, end);
  return printable(text.substr(0, end)) + (end < text.size() ? "…" : "");
}

}  // namespace

std::vector<SampleTranslation> choose_samples(const data::ValidationText& text,
                                              std::span<const std::string> translations) {
  const std::size_t count = std::min<std::size_t>(8, translations.size());
  std::vector<SampleTranslation> samples;
  samples.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t pair = index * translations.size() / count;
    samples.push_back(
        {sample_text(text.sources[pair]), sample_text(text.targets[pair]), sample_text(translations[pair])});
  }
  return samples;
}

void RunNotes::add(SampleSet set, std::int64_t best_step) {
  sample_sets.push_back(std::move(set));
  if (sample_sets.size() <= most_sample_sets) return;
  sample_sets.erase(sample_sets.begin() + (sample_sets.front().step == best_step ? 1 : 0));
}

void RunNotes::add(Incident incident) {
  const auto is_alike = [&](const Incident& other) {
    return other.diagnostic.code == incident.diagnostic.code;
  };
  std::erase_if(incidents, [&](const Incident& other) {
    return other.step == incident.step && to_string(other.diagnostic) == to_string(incident.diagnostic);
  });
  if (std::ranges::count_if(incidents, is_alike) >= most_incidents_of_a_code) {
    incidents.erase(std::ranges::find_if(incidents, is_alike));
  }
  incidents.push_back(std::move(incident));
}

void RunNotes::cut_after(const training::TrainingState& resumed) {
  std::erase_if(sample_sets, [&](const SampleSet& set) { return set.step > resumed.last_validated_step; });
  // What an earlier resume from the same checkpoint said left no trace in the run either.
  std::erase_if(incidents, [&](const Incident& incident) {
    return incident.on_resuming ? incident.step >= resumed.step : incident.step > resumed.step;
  });
}

const SampleSet* RunNotes::samples_at(std::int64_t step) const {
  const auto found = std::ranges::find(sample_sets, step, &SampleSet::step);
  return found == sample_sets.end() ? nullptr : &*found;
}

RunNotes read_notes(const std::filesystem::path& path) {
  if (!is_file(path)) return {};
  RunNotes notes;
  try {
    read_document(path, notes_format, [&](const Json& stored) {
      for (const Json& set : stored.at("sample_sets")) {
        notes.sample_sets.push_back({.step = set.at("step")});
        for (const Json& sample : set.at("samples")) {
          notes.sample_sets.back().samples.push_back(
              {sample.at("source"), sample.at("reference"), sample.at("output")});
        }
      }
      for (const Json& incident : stored.at("incidents")) {
        notes.incidents.push_back({incident.at("step"), incident.at("on_resuming"),
                                   diagnostic_from_json(incident.at("diagnostic"))});
      }
    });
  } catch (const Error&) {
    return {};
  }
  return notes;
}

void write_notes(const std::filesystem::path& path, const RunNotes& notes) {
  Json sets = Json::array();
  for (const SampleSet& set : notes.sample_sets) {
    Json samples = Json::array();
    for (const SampleTranslation& sample : set.samples) {
      samples.push_back(
          {{"source", sample.source}, {"reference", sample.reference}, {"output", sample.output}});
    }
    sets.push_back({{"step", set.step}, {"samples", samples}});
  }
  Json incidents = Json::array();
  for (const Incident& incident : notes.incidents) {
    incidents.push_back({{"step", incident.step},
                         {"on_resuming", incident.on_resuming},
                         {"diagnostic", diagnostic_to_json(incident.diagnostic)}});
  }
  write_document(path, notes_format, {{"sample_sets", sets}, {"incidents", incidents}});
}

}  // namespace verto::pipeline
