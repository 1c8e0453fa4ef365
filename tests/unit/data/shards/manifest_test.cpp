#include "data/shards/manifest.h"

#include <gtest/gtest.h>

#include "support/assertions.h"
#include "support/sample_shards.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

class ManifestFile : public ::testing::Test {
 protected:
  ::testing::AssertionResult refuses_after(const std::function<void(Manifest&)>& change) {
    Manifest changed = manifest_;
    change(changed);
    write_manifest(folder_.path(), changed);
    return refuses([&] { read_manifest(folder_.path()); }, "damaged-file", {"manifest.json"});
  }

  Scratch folder_;
  Manifest manifest_ = write_sample_shards(folder_.path(), random_pairs(25, 50), 10, 50);
};

TEST_F(ManifestFile, ReadsBackEveryField) {
  manifest_.valid = {manifest_.train[0], manifest_.train[0]};
  manifest_.stats.valid_sets = {{1, {{"empty", 3}}}, {1}};
  write_manifest(folder_.path(), manifest_);
  const Manifest read = read_manifest(folder_.path());
  EXPECT_EQ(read.data_identity, manifest_.data_identity);
  EXPECT_EQ(read.source_tokenizer, manifest_.source_tokenizer);
  EXPECT_EQ(read.target_tokenizer, manifest_.target_tokenizer);
  EXPECT_EQ(read.settings, manifest_.settings);
  EXPECT_EQ(read.train, manifest_.train);
  EXPECT_EQ(read.valid, manifest_.valid);
  EXPECT_EQ(read.stats, manifest_.stats);
  EXPECT_EQ(read.shards, manifest_.shards);
  EXPECT_EQ(read.validation, manifest_.validation);
  ASSERT_EQ(read.diagnostics.size(), 1U);
  EXPECT_EQ(to_string(read.diagnostics[0]), to_string(manifest_.diagnostics[0]));
}

TEST_F(ManifestFile, MustAgreeWithItself) {
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { manifest.shards.clear(); }));
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { manifest.shards.pop_back(); }));
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { std::swap(manifest.shards[1], manifest.shards[2]); }));
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { manifest.train.clear(); }));
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { ++manifest.stats.valid_sets[0].pairs; }));
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { manifest.stats.source_bytes = -1; }));
  EXPECT_TRUE(refuses_after([](Manifest& manifest) { manifest.stats.held_out = max_stored_count + 1; }));
}

TEST_F(ManifestFile, AnEditIsDamage) {
  std::string text = folder_.read("manifest.json");
  folder_.write("manifest.json", text.replace(text.find("\"256\""), 5, "\"257\""));
  EXPECT_TRUE(refuses([&] { read_manifest(folder_.path()); }, "damaged-file", {"checksum"}));
}

TEST_F(ManifestFile, VouchesForTheValidationText) {
  const ValidationText text{{"a\tb\r", std::string("nul\0", 4)}, {"\xef\xbb\xbfmark", "x\xe2\x80\xa8y"}};
  manifest_.validation = write_validation_text(folder_.path(), text);
  const auto read = [&] { return read_validation_text(folder_.path(), manifest_); };
  EXPECT_EQ(read(), text);
  folder_.flip_byte("valid.target.txt", 4);
  EXPECT_TRUE(refuses(read, "damaged-file", {"valid.target.txt", "checksum"}));
  std::filesystem::remove(folder_ / "valid.source.txt");
  EXPECT_TRUE(refuses(read, "damaged-file", {"valid.source.txt", "missing"}));
}

}  // namespace
}  // namespace verto::testing
