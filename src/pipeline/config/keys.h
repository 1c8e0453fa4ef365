#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/config/config.h"

namespace verto::pipeline {

// The options of one part of a config. They refer to that config's fields.
struct Section {
  std::string name;  // "" for the top level, "model", "data.train[0]", "data.valid", "data.test"
  OptionSet options;
};

// In the order of a written config. Each corpus is a section, and follows "data".
std::deque<Section> sections_of(Config& config);

std::string full_key(std::string_view section, std::string_view name);
std::string corpus_section(std::size_t index);  // "data.train[0]"

std::string valid_section(std::size_t index);  // "data.valid", then "data.valid[1]"

// Each corpus with its section, in order.
std::vector<std::pair<std::string, data::CorpusOptions*>> corpora_of(data::DataOptions& data);

bool is_top_section(std::string_view name);
bool is_corpus_list(std::string_view section, std::string_view name);  // data.train, valid or test

// How a key is declared, or null. Its `get` gives the default.
const Option* declaration_of(std::string_view section, std::string_view name);

// Whether any section has a key of this name, or is itself so named.
bool is_key_name(std::string_view name);

// The name in this section that an unknown one is a misspelling of.
std::optional<std::string> respell_key(std::string_view section, std::string_view name);

// `origin` says where the key was given.
Diagnostic unknown_key(std::string_view section, std::string_view name, const std::string& origin);

}  // namespace verto::pipeline
