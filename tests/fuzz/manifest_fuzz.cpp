#include <nlohmann/json.hpp>
#include <stdexcept>

#include "common/document.h"
#include "fuzz/harness.h"
#include "support/sample_shards.h"
#include "support/scratch.h"

namespace {

constexpr std::int64_t sample_vocab = 50;

const std::vector<verto::EncodedPair>& sample_pairs() {
  static const auto pairs = verto::testing::random_pairs(25, sample_vocab);
  return pairs;
}

// Real shards for the manifests to list.
struct SampleFolder : verto::testing::Scratch {
  SampleFolder() { verto::testing::write_sample_shards(path(), sample_pairs(), 10, sample_vocab); }
};

void try_manifest(std::string_view text) {
  static SampleFolder folder;
  // Writing over a file makes some file systems wait for the disk.
  std::filesystem::remove(folder / "manifest.json");
  folder.write("manifest.json", text);
  try {
    const verto::Manifest manifest = verto::read_manifest(folder.path());
    for (const verto::Diagnostic& diagnostic : manifest.diagnostics) to_string(diagnostic);
    const auto pairs = verto::testing::read_all_pairs(verto::ShardSet(folder.path(), manifest));
    if (pairs.size() > sample_pairs().size() ||
        !std::equal(pairs.begin(), pairs.end(), sample_pairs().begin()) ||
        std::ssize(pairs) != manifest.stats.kept().pairs || manifest.stats.dropped_pairs() < 0) {
      throw std::logic_error("a manifest that was accepted gave other pairs than were written");
    }
    verto::read_validation_text(folder.path(), manifest);
  } catch (const verto::Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  try_manifest(text);
  verto::Json document = verto::parse_json(text);
  if (document.is_object()) {
    document.erase("checksum");
    const std::string checksum = verto::hash_bytes(verto::dump_json(document));
    document["checksum"] = checksum;
    try_manifest(verto::dump_json(document));
  }
  return 0;
}

std::vector<std::string> fuzz_seeds() {
  const std::string text = SampleFolder().read("manifest.json");
  return {text, verto::dump_json(verto::parse_json(text))};
}
