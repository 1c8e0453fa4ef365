#pragma once

#include "common/findings.h"
#include "pipeline/config/config.h"

namespace verto::pipeline {

// Each corpus is given as two files or as one, and has only keys that suit that form.
void check_corpus_keys(const Config& config, Findings& findings);

// There is a training corpus, and every corpus has a file for both sides.
bool names_all_files(const data::DataOptions& data);

// Empty for a lone set without a name.
std::string validation_set_name(const data::DataOptions& data, std::size_t index);

}  // namespace verto::pipeline
