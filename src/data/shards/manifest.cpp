#include "data/shards/manifest.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <charconv>

#include "common/document.h"

namespace verto::data {
namespace {

constexpr DocumentFormat manifest_format{.name = "verto-shards", .version = 2, .remedy = shards_remedy};

// Each record lists its fields once, for a ManifestWriter or a ManifestReader.

void visit_fields(TokenizerStamp& stamp, auto& field) {
  field("identity", stamp.identity);
  field("size", stamp.size);
}

void visit_fields(FileStamp& file, auto& field) {
  field("path", file.path);
  field("bytes", file.bytes);
  field.signed_number("modified", file.modified);
  field("hash", file.hash);
}

void visit_fields(CorpusRecord& corpus, auto& field) {
  field("files", corpus.files);
  field("reading", corpus.reading);
  field("text_identity", corpus.text_identity);
}

void visit_fields(LengthStats& lengths, auto& field) {
  field("median", lengths.median);
  field("percentile_90", lengths.percentile_90);
  field("percentile_99", lengths.percentile_99);
  field("longest", lengths.longest);
}

void visit_fields(CorpusStats& corpus, auto& field) {
  field("pairs", corpus.pairs);
  field("source_tokens", corpus.source_tokens);
  field("target_tokens", corpus.target_tokens);
  field("left_out", corpus.left_out);
  field("longest_read", corpus.longest_read);
}

void visit_fields(UnknownStats& unknown, auto& field) {
  field("sentences", unknown.sentences);
  field("characters", unknown.characters);
}

void visit_fields(SetCounts& set, auto& field) {
  field("pairs", set.pairs);
  field("dropped", set.dropped);
}

void visit_fields(DataStats& stats, auto& field) {
  field("corpora", stats.corpora);
  field("dropped", stats.dropped);
  field("held_out", stats.held_out);
  field("source_lengths", stats.source_lengths);
  field("target_lengths", stats.target_lengths);
  field("source_bytes", stats.source_bytes);
  field("valid_pairs", stats.valid_pairs);

  field("valid_longest_source", stats.valid_longest_source);
  field("valid_longest_target", stats.valid_longest_target);
  if (field.version < 2) {
    field("valid_dropped", stats.valid_sets.emplace_back(stats.valid_pairs).dropped);
    return;
  }
  field("valid_sets", stats.valid_sets);
  field("held_for_test", stats.held_for_test);
  field("test_pairs", stats.test_pairs);
  field("test_dropped", stats.test_dropped);
  field("source_unknown", stats.source_unknown);
  field("target_unknown", stats.target_unknown);
}

void visit_fields(ShardRecord& shard, auto& field) {
  field("pairs", shard.pairs);
  field("bytes", shard.bytes);
  field("checksum", shard.checksum);
}

void visit_fields(ValidationRecord& validation, auto& field) {
  field("source_checksum", validation.source_checksum);
  field("target_checksum", validation.target_checksum);
}

void visit_fields(Manifest& manifest, auto& field) {
  field("data_identity", manifest.data_identity);
  field("source_tokenizer", manifest.source_tokenizer);
  field("target_tokenizer", manifest.target_tokenizer);
  field("settings", manifest.settings);
  field("train", manifest.train);
  if (std::optional<CorpusRecord> only; field.version < 2) {
    field("valid", only);
    if (only) manifest.valid = {*only};
  } else {
    field("valid", manifest.valid);
  }
  field("figures", manifest.stats);
  field("shards", manifest.shards);
  field("validation", manifest.validation);
  field("diagnostics", manifest.diagnostics);
  if (field.version < 2) return;
  field("preparation", manifest.preparation);
  field("test", manifest.test);
  field("test_text", manifest.test_text);
  field("overlap", manifest.overlap);
}

constexpr std::size_t hash_digits = 16;

struct ManifestWriter {
  static constexpr int version = manifest_format.version;
  Json object = Json::object();

  void operator()(const char* name, auto& value) { object[name] = stored(value); }
  void signed_number(const char* name, std::int64_t value) { object[name] = value; }

  static Json stored(std::int64_t& count) { return count; }
  static Json stored(std::string& text) { return text; }
  static Json stored(Diagnostic& diagnostic) { return diagnostic_to_json(diagnostic); }
  static Json stored(std::set<std::uint64_t>& hashes) {
    std::string digits;
    for (const std::uint64_t hash : hashes) digits += fmt::format("{:0{}x}", hash, hash_digits);
    return digits;
  }
  template <typename Value>
  static Json stored(std::map<std::string, Value>& values) {
    return values;
  }
  template <typename Value>
  static Json stored(std::optional<Value>& value) {
    return value ? stored(*value) : Json();
  }
  template <typename Value>
  static Json stored(std::vector<Value>& values) {
    Json list = Json::array();
    for (Value& value : values) list.push_back(stored(value));
    return list;
  }
  static Json stored(auto& record) {
    ManifestWriter fields;
    visit_fields(record, fields);
    return std::move(fields.object);
  }
};

struct ManifestReader {
  const Json* object;
  const std::filesystem::path* path;
  int version;

  void operator()(const char* name, auto& value) const { restore(object->at(name), value); }
  void signed_number(const char* name, std::int64_t& value) const {
    require(object->at(name).is_number_integer());
    value = object->at(name);
  }

  void require(bool sound) const {
    if (!sound) throw Error(damaged_file(*path, "has a field with an impossible value", shards_remedy));
  }

  void restore(const Json& stored, std::int64_t& count) const {
    require(stored.is_number_unsigned() &&
            std::cmp_less_equal(stored.get<std::uint64_t>(), max_stored_count));
    count = stored;
  }
  static void restore(const Json& stored, std::string& text) { text = stored; }
  static void restore(const Json& stored, Diagnostic& diagnostic) {
    diagnostic = diagnostic_from_json(stored);
  }
  void restore(const Json& stored, std::set<std::uint64_t>& hashes) const {
    const auto& digits = stored.get_ref<const std::string&>();
    require(digits.size() % hash_digits == 0);
    for (const char* next = digits.data(); next != digits.data() + digits.size(); next += hash_digits) {
      std::uint64_t hash = 0;
      require(std::from_chars(next, next + hash_digits, hash, 16).ptr == next + hash_digits);
      hashes.insert(hash);
    }
  }

  template <typename Value>
  void restore(const Json& stored, std::map<std::string, Value>& values) const {
    require(stored.is_object() && stored.size() <= max_shards);
    for (const auto& item : stored.items()) restore(item.value(), values[item.key()]);
  }
  template <typename Value>
  void restore(const Json& stored, std::optional<Value>& value) const {
    if (!stored.is_null()) restore(stored, value.emplace());
  }
  template <typename Value>
  void restore(const Json& stored, std::vector<Value>& values) const {
    require(stored.is_array() && stored.size() <= max_shards);
    for (const Json& item : stored) restore(item, values.emplace_back());
  }
  void restore(const Json& stored, auto& record) const {
    const ManifestReader fields{&stored, path, version};
    visit_fields(record, fields);
  }
};

// All shards but the last have the same size, so that a division finds a pair's shard.
bool agrees_with_itself(const Manifest& manifest) {
  if (manifest.shards.empty() || manifest.train.size() != manifest.stats.corpora.size()) return false;
  std::int64_t valid_pairs = 0;
  for (const SetCounts& set : manifest.stats.valid_sets) valid_pairs += set.pairs;
  if (valid_pairs != manifest.stats.valid_pairs || manifest.valid.size() > manifest.stats.valid_sets.size())
    return false;
  const std::int64_t full = manifest.shards.front().pairs;
  std::int64_t pairs = 0;
  for (const ShardRecord& shard : manifest.shards) {
    const bool is_last = &shard == &manifest.shards.back();
    if (shard.pairs == 0 || (is_last ? shard.pairs > full : shard.pairs != full)) return false;
    pairs += shard.pairs;
  }
  return pairs == manifest.stats.kept().pairs;
}

}  // namespace

std::filesystem::path manifest_path(const std::filesystem::path& folder) {
  return folder / "manifest.json";
}

std::filesystem::path shard_path(const std::filesystem::path& folder, std::size_t number) {
  return folder / fmt::format("{:05}.shard", number);
}

std::filesystem::path dropped_path(const std::filesystem::path& folder) {
  return folder / "dropped.tsv";
}

Manifest read_manifest(const std::filesystem::path& folder) {
  const std::filesystem::path path = manifest_path(folder);
  Manifest manifest;
  read_document(path, manifest_format, [&](const Json& stored) {
    ManifestReader{&stored, &path, stored.at("version")}.restore(stored, manifest);
  });
  if (!agrees_with_itself(manifest)) {
    throw Error(damaged_file(path, "its counts of pairs disagree", shards_remedy));
  }
  return manifest;
}

void write_manifest(const std::filesystem::path& folder, const Manifest& manifest) {
  Manifest visited = manifest;  // the lists of fields also serve the reader, so they need a mutable one
  write_document(manifest_path(folder), manifest_format, ManifestWriter::stored(visited));
}

}  // namespace verto::data
