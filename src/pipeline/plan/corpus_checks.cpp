#include "pipeline/plan/corpus_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pipeline/config/keys.h"

namespace verto::pipeline {
namespace {

void check_corpus_form(const Section& corpus, const Origins& origins, Findings& findings) {
  const auto key = [&](std::string_view name) { return full_key(corpus.name, name); };
  const auto gives = [&](std::string_view name) { return origins.has(key(name)); };
  const auto refuse_extra = [&](std::string_view name, std::string_view beside, std::string advice) {
    findings.add(Diagnostic::error("conflicting-keys",
                                   fmt::format("{} cannot have {} beside {}", corpus.name, name, beside))
                     .at(origins.of(key(beside)), "is set")
                     .at(origins.of(key(name)), "is set")
                     .fixed_by(std::move(advice), {key(name) + "="}));
  };
  if (gives("path")) {
    for (const std::string_view side : {"source", "target"}) {
      if (!gives(side)) continue;
      refuse_extra(side, "path",
                   fmt::format("give path or two files, not both; {}_column chooses a column of path", side));
    }
  } else if (gives("source") && gives("target")) {
    constexpr std::array suiting_two_files{"source", "target", "encoding", "repeat", "tag"};
    for (const Option& option : corpus.options.all()) {
      if (!gives(option.key) || std::ranges::count(suiting_two_files, option.key) > 0) continue;
      refuse_extra(option.key, "source", "remove it: it is for a path, and two files are read line for line");
    }
  } else {
    const std::string_view lacking = gives("source") ? "target" : gives("target") ? "source" : "file";
    findings.add(Diagnostic::error("missing-key", fmt::format("{} has no {}", corpus.name, lacking))
                     .at(origins.of(corpus.name), "needs source and target, or path")
                     .fixed_by("give both files under one dash, or one file with both sides as path"));
  }
}

}  // namespace

void check_corpus_keys(const Config& config, Findings& findings) {
  Config copy = config;
  for (const Section& section : sections_of(copy)) {
    if (section.name.starts_with("data.")) check_corpus_form(section, config.origins, findings);
  }
}

bool names_all_files(const data::DataOptions& data) {
  const auto has_files = [](const data::CorpusOptions& corpus) {
    return !corpus.path.empty() || (!corpus.source.empty() && !corpus.target.empty());
  };
  return !data.train.empty() && std::ranges::all_of(data.train, has_files) &&
         (!data.valid || has_files(*data.valid)) && (!data.test || has_files(*data.test));
}

}  // namespace verto::pipeline
