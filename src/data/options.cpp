#include "data/options.h"

namespace verto::data {

void CorpusOptions::declare(OptionSet& options) {
  options.add("source", source, "Source sentences, one a line");
  options.add("target", target, "Their translations, line for line");
  options.add("path", path, "One file with both sides, instead of source and target");
  options.add("format", format,
              {{"tsv", CorpusFormat::tsv},
               {"csv", CorpusFormat::csv},
               {"jsonl", CorpusFormat::jsonl},
               {"tmx", CorpusFormat::tmx},
               {"xliff", CorpusFormat::xliff},
               {"po", CorpusFormat::po},
               {"tbx", CorpusFormat::tbx},
               {"xlsx", CorpusFormat::xlsx}},
              "The form of path; auto goes by its extension");
  options.add("source_column", source_column,
              "The source's column name, column number from 1, or field name");
  options.add("target_column", target_column,
              "The target's column name, column number from 1, or field name");
  options.add("header", header, "Whether a table starts with a row of column names");
  options.add("separator", separator,
              {{"tab", Separator::tab},
               {"comma", Separator::comma},
               {"semicolon", Separator::semicolon},
               {"pipe", Separator::pipe}},
              "What separates the columns of a table");
  options.add("quoted", quoted, "Whether quotation marks around a table's cell are syntax rather than text");
  options.add("encoding", encoding, "This corpus's encoding, if it is not data.encoding");
  options.add("repeat", repeat, {0.001, 1000}, "Passes over this corpus in an epoch");
  options.add("tag", tag,
              "A name put before each source, such as its target language; translate --tag chooses it");
  options.add("name", name,
              "What logs and reports call it; a validation set among several has its file's name otherwise");
  options.add("source_language", source_language,
              "This corpus's source language, if it is not data.source_language");
  options.add("target_language", target_language,
              "This corpus's target language, if it is not data.target_language");
  options.add(
      "translate_with", translate_with,
      "For a corpus with only a source or only a target: the model, or ensemble, that writes the other side");
  options.add("hold_out", hold_out,
              "With translate_with: true lets pairs be held out here too, whose scores show only agreement "
              "with that model");
}

void DataOptions::declare(OptionSet& options) {
  options.add(
      "source_language", source_language,
      "Language code of the source; chooses among columns, and among the languages of train.init_from");
  options.add(
      "target_language", target_language,
      "Language code of the target; chooses among columns, and among the languages of train.init_from");
  options.add("encoding", encoding, "Encoding of files that have no byte-order mark");
  options.add("max_length", max_length, {1, 4096}, "Drop a pair with more pieces than this on either side");
  options.add("max_length_ratio", max_length_ratio, {1},
              "Drop a pair with one side this many times as long as the other");
  options.add("drop_duplicates", drop_duplicates, "Keep only the first of identical pairs");
  options.add("shard_pairs", shard_pairs, {1, 100'000'000}, "Pairs in one shard file");
}

const std::string& DataOptions::language_of(const CorpusOptions& corpus, Side side) const {
  if (side == Side::source) return corpus.source_language.empty() ? source_language : corpus.source_language;
  return corpus.target_language.empty() ? target_language : corpus.target_language;
}

}  // namespace verto::data
