#include "pipeline/report/events.h"

#include <gtest/gtest.h>

#include <set>

#include "pipeline/report/event_file.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

TEST(Events, SamplesHoldNoMarkdown) {
  const std::string event = samples_event({7, {{"*a* <b>", "    é", "[x](y)"}}}, 0);
  EXPECT_TRUE(mentions(event, {"&#42;a&#42; &#60;b&#62;", "&#32;   é", "&#91;x&#93;&#40;y&#41;"}));
}

std::vector<std::string> names_in(const Scratch& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    names.insert(entry.path().filename());
  return {names.begin(), names.end()};
}

TEST(EventFiles, ANewOneIsHiddenUntilItHoldsTheHistory) {
  const Scratch folder;
  EventFile file(folder.path());
  file.write("history");
  for (const std::string& name : names_in(folder)) EXPECT_EQ(name.find("tfevents"), std::string::npos);
  file.publish();
  file.write(", news");
  ASSERT_EQ(names_in(folder).size(), 1);
  EXPECT_EQ(folder.read(names_in(folder).front()), "history, news");
}

TEST(EventFiles, ANewOneSortsLastAndRetiresOnlyVertosOwn) {
  Scratch folder;
  const auto long_empty = folder.write("events.out.tfevents.1000000000.verto", "");
  std::filesystem::last_write_time(long_empty,
                                   std::filesystem::last_write_time(long_empty) - std::chrono::hours(2));
  folder.write("events.out.tfevents.1000000001.verto", "");
  folder.write("events.out.tfevents.1000000002.other", "another tool's");
  const auto from_a_fast_clock = folder.write("events.out.tfevents.9000000000.verto", "earlier");
  std::filesystem::create_hard_link(from_a_fast_clock, folder / "backup");

  EventFile(folder.path()).publish();
  EXPECT_EQ(names_in(folder),
            (std::vector<std::string>{
                "backup", "events.out.tfevents.1000000001.verto", "events.out.tfevents.1000000002.other",
                "events.out.tfevents.9000000000.verto", "events.out.tfevents.9000000001.verto"}));
  EXPECT_EQ(folder.read("events.out.tfevents.9000000000.verto"), "");
  EXPECT_EQ(folder.read("events.out.tfevents.1000000002.other"), "another tool's");
  EXPECT_EQ(folder.read("backup"), "earlier");
}

TEST(MetricsReader, FollowsAGrowingFileAndWaitsForWholeLines) {
  Scratch folder;
  const auto path =
      folder.write("metrics.jsonl", "{\"kind\":\"train\",\"step\":1,\"loss\":2.5}\nrubbish\n{\"kind\":\"va");
  MetricsReader reader(path);
  std::vector<MetricRecord> records;
  const auto keep = [&](const MetricRecord& record) { records.push_back(record); };
  reader.read_new(keep);
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].loss, 2.5);

  AppendFile(path).append("lid\",\"step\":2,\"bleu\":30,\"chrf\":null}\n");
  reader.read_new(keep);
  ASSERT_EQ(records.size(), 2);
  EXPECT_TRUE(records[1].is_validation);
  EXPECT_EQ(records[1].bleu, 30);
  EXPECT_NE(records[1].chrf, records[1].chrf);
}

}  // namespace
}  // namespace verto::testing
