#include "translate/aids/aids.h"

#include <fmt/format.h>
#include <algorithm>
#include "common/language.h"
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/formats/pair_reader.h"
#include "tokenizer/normalization.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

std::string memory_key(std::string_view source) {
  std::string spaced(source);
  std::ranges::replace_if(spaced, [](unsigned char byte) { return byte < ' '; }, ' ');
  std::string storage;
  std::string key;
  for (std::string_view rest =
           tokenizer::normalize(spaced, Side::source, tokenizer::Normalization::nfc, storage);
       !rest.empty();)
    key.append(take_word(rest)).push_back(' ');
  return key;
}

// The readers of corpora speak of a config's keys, which a flag does not have.
Diagnostic in_terms_of_flag(Diagnostic problem, const std::string& flag) {
  const auto names_key = [&](const std::string& text) {
    return text.find(flag + ".") != std::string::npos || text.find(" data.") != std::string::npos;
  };
  std::erase_if(problem.evidence, [&](const Evidence& evidence) { return names_key(evidence.origin); });
  if (!names_key(problem.fix)) return problem;
  return problem.fixed_by("give " + flag +
                          " a .tsv or .csv file in UTF-8 whose first row names the two languages, such as en "
                          "and de, or a .tbx, .tmx, .xlf, .po or .xlsx file");
}

// Such as "Term, Translation", which names no language.
bool is_header(const data::TextPair& pair) {
  const std::string target = lower_case(pair.target);
  return lower_case(pair.source).ends_with("term") &&
         (target.ends_with("term") || target.ends_with("translation"));
}

void read_pairs(data::CorpusOptions corpus, const std::string& flag, const model::ModelInfo& info,
                const std::function<void(std::string_view, std::string_view)>& add) {
  const data::DataOptions data{.source_language = short_language_code(info.source_language),
                               .target_language = short_language_code(info.target_language)};
  const std::string& file = corpus.path.empty() ? corpus.source : corpus.path;
  try {
    std::unique_ptr<data::PairReader> reader;
    try {
      reader = data::open_corpus(corpus, data, flag, {});
    } catch (const Error& error) {
      const Diagnostic& problem = error.diagnostics().front();
      // A glossary without a header has its terms first, whatever notes follow.
      const bool has_unnamed_columns = flag == "--glossary" && problem.code == "ambiguous-columns" &&
                                       problem.evidence.front().fact.find("found: 1 (") != std::string::npos;
      if (problem.code != "ambiguous-header" && !has_unnamed_columns) throw;
      corpus.header = false;
      corpus.source_column = "1";
      corpus.target_column = "2";
      reader = data::open_corpus(corpus, data, flag, {});
    }
    std::int64_t bytes = 0;
    while (const std::optional<data::TextPair> pair = reader->next()) {
      const std::string place = fmt::format("{}:{}", file, pair->line);
      if (!pair->source_is_valid || !pair->target_is_valid)
        throw Error(Diagnostic::error("wrong-encoding", file + " is not in UTF-8")
                        .at(place, "has bytes that are not text")
                        .fixed_by("save it as UTF-8"));
      if (pair->not_a_pair || (pair->line == 1 && is_header(*pair)) || is_blank(pair->source) ||
          is_blank(pair->target))
        continue;
      bytes += std::ssize(pair->source) + std::ssize(pair->target);
      if (bytes > max_aid_bytes)
        throw Error(Diagnostic::error("file-too-large", file + " is too large to hold")
                        .at(place, "is past the limit of " + format_bytes(max_aid_bytes) + " of text")
                        .fixed_by("keep the part that this job needs"));
      add(pair->source, pair->target);
    }
    if (bytes == 0)
      throw Error(Diagnostic::error("no-usable-pairs", file + " holds no pair")
                      .at(flag, "names it")
                      .fixed_by("give a file with both a source and a target in each entry"));
  } catch (const Error& error) {
    std::vector<Diagnostic> problems;
    for (const Diagnostic& problem : error.diagnostics()) problems.push_back(in_terms_of_flag(problem, flag));
    throw Error(problems, error.cause());
  }
}

}  // namespace

void Memory::add(std::string_view source, std::string_view target) {
  targets_[memory_key(source)] = target;
}

const std::string* Memory::find(std::string_view source) const {
  const auto found = is_empty() ? targets_.end() : targets_.find(memory_key(source));
  return found == targets_.end() ? nullptr : &found->second;
}

std::shared_ptr<const Aids> AidLoader::load(const TranslateOptions& options, const model::ModelInfo& info) {
  Aids aids{
      .protector = options.protect ? std::optional(Protector(options.protected_patterns)) : std::nullopt,
      .aligns = options.alignment,
      .keeps_line_breaks = options.keep_line_breaks};
  const std::string languages = info.source_language + " " + info.target_language;
  if (!options.glossary.empty()) {
    aids.glossary = glossaries_.get({options.glossary}, languages, [&] {
      Glossary glossary(info.source_language, info.target_language);
      read_pairs({.path = options.glossary}, "--glossary", info,
                 [&](std::string_view source, std::string_view target) { glossary.add(source, target); });
      return glossary;
    });
  }
  if (!options.terms.empty()) {
    Glossary terms(info.source_language, info.target_language, aids.glossary);
    for (const auto& [source, target] : options.terms)
      terms.add(as_text(source), trim_sentence(as_text(target)));
    aids.glossary = std::make_shared<const Glossary>(std::move(terms));
  }
  if (const std::vector<std::string>& files = options.memory; !files.empty()) {
    aids.memory = memories_.get(files, languages, [&] {
      Memory memory;
      read_pairs(files.size() == 1 ? data::CorpusOptions{.path = files[0]}
                                   : data::CorpusOptions{.source = files[0], .target = files[1]},
                 "--memory", info,
                 [&](std::string_view source, std::string_view target) { memory.add(source, target); });
      return memory;
    });
  }
  return std::make_shared<const Aids>(std::move(aids));
}

}  // namespace verto::translate

// One that names them is refused between two languages that no glossary pairs.
bool verto::names_its_languages(const std::filesystem::path& glossary) {
  try {
    translate::AidLoader().load({.glossary = glossary}, {.source_language = "haw", .target_language = "zu"});
    return false;
  } catch (const Error& error) {
    if (error.diagnostics().front().code != "ambiguous-columns") throw;
    return true;
  }
}
