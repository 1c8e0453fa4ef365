#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/hash.h"
#include "common/random.h"
#include "common/run_folder.h"
#include "common/safe_write.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

std::ptrdiff_t entries_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(Storage, HashesAndRandomNumbersNeverChange) {
  EXPECT_EQ(hash_bytes(""), "99aa06d3014798d86001c324468d497f");  // XXH3's own test vector
  EXPECT_EQ(mix(golden_gamma), 0xe220a8397b1dcdafU);              // SplitMix64's first output from seed 0
  EXPECT_NE(Hasher().add_field("ab").add_field("c").digest(),
            Hasher().add_field("a").add_field("bc").digest());
}

TEST(Storage, AFileAppearsWholeOrNotAtAll) {
  Scratch folder;
  const auto path = folder.write("out", "old");
  AtomicFile(path).write(std::string(1 << 20, 'x'));
  EXPECT_EQ(folder.read("out"), "old");
  write_file(path, "new");
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_EQ(entries_in(folder.path()), 1);
  EXPECT_TRUE(refuses([&] { write_file(folder / "missing/out", ""); }, "write-failed", {"No such file"}));
}

TEST(Storage, AFolderIsReplacedAsAWhole) {
  Scratch folder;
  folder.write("model/old", "");
  {
    StagedFolder staged(folder / "model");
    write_file(staged.path() / "new", "");
    EXPECT_TRUE(is_file(folder / "model/old"));
    staged.commit();
  }
  EXPECT_TRUE(is_file(folder / "model/new"));
  EXPECT_EQ(entries_in(folder / "model"), 1);
  EXPECT_EQ(entries_in(folder.path()), 1);
}

TEST(Storage, NoFlippedBitOfADocumentChangesWhatIsRead) {
  constexpr DocumentFormat format{.name = "verto-test", .version = 2, .remedy = "write it again"};
  Scratch folder;
  const auto path = folder / "a.json";
  write_document(path, format, {{"rate", 0.1 + 0.2}, {"name", "caf\xe9"}});
  const auto read = [&] {
    read_document(path, format, [](const Json& found) { EXPECT_EQ(found.at("rate"), 0.1 + 0.2); });
  };
  read();
  std::size_t refusals = 0;
  const std::size_t size = folder.read("a.json").size();
  for (std::size_t offset = 0; offset < size; ++offset) {
    folder.flip_byte("a.json", offset);
    refusals += refuses(read, "damaged-file") || refuses(read, "newer-format") ? 1 : 0;
    folder.flip_byte("a.json", offset);
  }
  EXPECT_GE(refusals, size - 1);  // the last digit of a double can change without changing its value
}

TEST(Storage, ReadingStopsAtItsLimits) {
  Scratch folder;
  EXPECT_TRUE(parse_json(std::string(100000, '[') + std::string(100000, ']')).is_discarded());
  EXPECT_TRUE(refuses([] { read_file("/dev/zero", 1000); }, "file-too-large", {"1,000 bytes"}));
  EXPECT_TRUE(refuses([&] { read_file(folder.path(), 1000); }, "read-failed", {"directory"}));
}

TEST(Storage, ARunHasOneWriterAtATime) {
  Scratch folder;
  const RunFolder run{folder / "run"};
  folder.write("run/checkpoints/.verto-partial-1-1-step-00000001/state.json", "");
  Reporter silent;
  {
    const RunLock first(run, silent);
    EXPECT_TRUE(refuses([&] { const RunLock second(run, silent); }, "run-locked"));
  }
  const RunLock later(run, silent);
  EXPECT_EQ(entries_in(run.checkpoints()), 0);
}

}  // namespace
}  // namespace verto::testing
