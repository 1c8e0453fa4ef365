#include <gtest/gtest.h>

#include "support/locations.h"
#include "support/scratch.h"
#include "translate/aids/aids.h"

namespace verto::testing {
namespace {

TEST(FileCache, HoldsWhatASettledFileGaveAndRereadsOneThatHasJustChanged) {
  FileCache<int> cache;
  int reads = 0;
  const auto read = [&] { return ++reads; };
  const std::string settled = source_root() / "README.md";
  EXPECT_EQ(*cache.get({settled}, "en de", read), 1);
  EXPECT_EQ(*cache.get({settled}, "en de", read), 1);
  EXPECT_EQ(*cache.get({settled}, "en fr", read), 2);
  Scratch folder;
  folder.write("terms", "a");
  EXPECT_EQ(*cache.get({folder / "terms"}, "en de", read), 3);
  folder.write("terms", "b");
  EXPECT_EQ(*cache.get({folder / "terms"}, "en de", read), 4);
}

TEST(AidLoader, GivenTermsOverruleTheFilesAndKeepItsOthers) {
  Scratch folder;
  folder.write("terms.tsv", "dog\tHund\ncat\tKatze\n");
  const auto aids = AidLoader().load({.glossary = folder / "terms.tsv", .terms = {{"dog", "Köter"}}},
                                     {.source_language = "en", .target_language = "de"});
  const std::vector<TermUse> uses = aids->glossary->terms_in("a dog and a cat");
  ASSERT_EQ(uses.size(), 2);
  EXPECT_EQ(uses[0].targets, std::vector<std::string>{"Köter"});
  EXPECT_EQ(uses[1].targets, std::vector<std::string>{"Katze"});
  EXPECT_FALSE(names_its_languages(folder / "terms.tsv"));
  folder.write("named.tsv", "en\tde\ndog\tHund\n");
  EXPECT_TRUE(names_its_languages(folder / "named.tsv"));
}

}  // namespace
}  // namespace verto::testing
