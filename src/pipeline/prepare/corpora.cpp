#include "pipeline/prepare/corpora.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/hash.h"
#include "common/machine.h"
#include "common/text.h"
#include "data/formats/pair_reader.h"
#include "pipeline/config/keys.h"
#include "pipeline/prepare/synthetic_text.h"

namespace verto::pipeline {
namespace {

// Paths are kept printable, since JSON cannot hold every name that a file can have.
data::FileStamp file_stamp(const std::string& path, const struct stat& status) {
  constexpr std::uint64_t nanoseconds = 1'000'000'000;
  return {
      .path = printable(path),
      .bytes = status.st_size,
      .modified = static_cast<std::int64_t>(static_cast<std::uint64_t>(status.st_mtim.tv_sec) * nanoseconds +
                                            static_cast<std::uint64_t>(status.st_mtim.tv_nsec))};
}

// Every key of a corpus, apart from its paths, `repeat`, `tag` and `name`, and the keys of `data` that stand
// behind them.
std::map<std::string, std::string> reading_settings(data::CorpusOptions corpus,
                                                    const data::DataOptions& data) {
  if (corpus.encoding.empty()) corpus.encoding = data.encoding;
  OptionSet options;
  corpus.declare(options);
  std::map<std::string, std::string> settings;
  for (const Option& option : options.all()) {
    for (const std::string& value : option.get()) settings[option.key] = printable(value);
  }
  for (const char* key : {"source", "target", "path", "repeat", "tag", "name", "source_language",
                          "target_language", "translate_with"})
    settings.erase(key);
  if (corpus.is_synthetic()) settings["translate_with"] = "a model";
  if (!corpus.path.empty()) {
    settings["source_language"] = printable(data.language_of(corpus, Side::source));
    settings["target_language"] = printable(data.language_of(corpus, Side::target));
  }
  return settings;
}

Corpus find_corpus(const data::CorpusOptions& options, const std::string& key, const Config& config,
                   Findings& findings) {
  Corpus corpus{.options = options,
                .names = data::corpus_names(options, config.data, key, config.origins),
                .record = {.reading = reading_settings(options, config.data)}};
  for (const std::string& path : corpus.paths()) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) {
      corpus.files = std::max(corpus.files, Corpus::Files::not_found);
    } else if (!S_ISREG(status.st_mode)) {
      corpus.files = Corpus::Files::refused;
      const char* side = !options.path.empty() ? "path" : path == options.source ? "source" : "target";
      findings.add(Diagnostic::error("corpus-not-a-file", "a corpus must be a file that can be read again")
                       .at(config.origins.of(key + "." + side), fmt::format("{} is a pipe or a device", path))
                       .fixed_by("save the text to a file, which may be compressed, and give that"));
    }
    corpus.record.files.push_back(file_stamp(path, status));
  }
  return corpus;
}

template <typename Pointer>
std::vector<Pointer> list_corpora(auto& corpora) {
  std::vector<Pointer> list;
  list.reserve(corpora.train.size() + corpora.valid.size() + 1);
  for (auto& corpus : corpora.train) list.push_back(&corpus);
  for (auto& corpus : corpora.valid) list.push_back(&corpus);
  if (corpora.test) list.push_back(&*corpora.test);
  return list;
}

}  // namespace

std::vector<std::string> Corpus::paths() const {
  if (!options.path.empty()) return {options.path};
  return {options.source, options.target};
}

void Corpus::recognize(const data::CorpusRecord& earlier) {
  const auto alike = [](const data::FileStamp& a, const data::FileStamp& b) {
    return a.bytes == b.bytes &&
           std::filesystem::path(a.path).extension() == std::filesystem::path(b.path).extension();
  };
  if (files != Files::found || awaits_translation || record.reading != earlier.reading ||
      !std::ranges::equal(record.files, earlier.files, alike)) {
    return;
  }
  for (std::size_t side = 0; side < record.files.size(); ++side) {
    const data::FileStamp& before = earlier.files[side];
    data::FileStamp& now = record.files[side];
    now.hash =
        now.path == before.path && now.modified == before.modified ? before.hash : hash_file(paths()[side]);
    if (now.hash != before.hash) return;
  }
  record.text_identity = earlier.text_identity;
}

std::vector<Corpus*> Corpora::all() {
  return list_corpora<Corpus*>(*this);
}

std::vector<const Corpus*> Corpora::all() const {
  return list_corpora<const Corpus*>(*this);
}

bool Corpora::are_found() const {
  return std::ranges::all_of(all(),
                             [](const Corpus* corpus) { return corpus->files == Corpus::Files::found; });
}

std::optional<std::string> Corpora::training_identity() const {
  Hasher hasher;
  for (const Corpus& corpus : train) {
    if (!corpus.is_known()) return std::nullopt;
    hasher.add_field(corpus.record.text_identity);
  }
  return hasher.digest();
}

Corpora find_corpora(const Config& config, Findings& findings) {
  Corpora corpora;
  for (const data::CorpusOptions& options : config.data.train) {
    const std::string key = fmt::format("data.train[{}]", corpora.train.size());
    std::optional<SyntheticText> synthetic;
    if (options.is_synthetic()) synthetic.emplace(config, corpora.train.size());
    corpora.train.push_back(
        find_corpus(synthetic ? synthetic->with_both_sides() : options, key, config, findings));
    corpora.train.back().awaits_translation = synthetic && !synthetic->is_current();
    if (corpora.train.back().awaits_translation) findings.attempt([&] { synthetic->check_models(); });
  }
  for (const data::CorpusOptions& options : config.data.valid)
    corpora.valid.push_back(find_corpus(options, valid_section(corpora.valid.size()), config, findings));
  if (config.data.test) corpora.test = find_corpus(*config.data.test, "data.test", config, findings);
  return corpora;
}

void hash_corpora(Corpora& corpora, int threads) {
  std::vector<std::pair<std::string, data::FileStamp*>> unhashed;
  for (Corpus* corpus : corpora.all()) {
    for (std::size_t side = 0; side < corpus->record.files.size(); ++side) {
      data::FileStamp& file = corpus->record.files[side];
      if (file.hash.empty()) unhashed.emplace_back(corpus->paths()[side], &file);
    }
  }
  parallel_for(unhashed.size(), threads,
               [&](std::size_t index) { unhashed[index].second->hash = hash_file(unhashed[index].first); });
}

void require_unchanged(const Corpora& corpora) {
  for (const Corpus* corpus : corpora.all()) {
    for (std::size_t side = 0; side < corpus->record.files.size(); ++side) {
      const std::string path = corpus->paths()[side];
      const data::FileStamp& before = corpus->record.files[side];
      struct stat status{};
      if (::stat(path.c_str(), &status) == 0 && status.st_size == before.bytes &&
          file_stamp(path, status).modified == before.modified) {
        continue;
      }
      throw Error(Diagnostic::error("corpus-being-written", "a corpus changed while it was being read")
                      .at(path, "has a new size or modification time")
                      .fixed_by("wait until the file is complete, then run the same command again"));
    }
  }
}

}  // namespace verto::pipeline
