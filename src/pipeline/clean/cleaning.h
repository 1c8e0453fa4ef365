#pragma once

#include <filesystem>
#include <string>
#include <vector>
#include "common/reporter.h"
#include "pipeline/clean/account.h"
#include "pipeline/config/config.h"

namespace verto::pipeline {

// Writes the pairs of data.train that are worth keeping, dropped.tsv and report.html into a new folder.
// `model` may be empty. Corpora with `translate_with` are left out.
std::vector<CleaningAccount> clean_corpora(const Config& config, const std::filesystem::path& output,
                                           const std::string& model, Reporter& reporter);

// A warning if cleaning would drop much of this sample of a corpus.
std::optional<Diagnostic> notice_noise(std::span<const data::SampledPair> sample,
                                       const data::CorpusNames& names);

}  // namespace verto::pipeline
