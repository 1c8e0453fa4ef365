#include <sys/resource.h>

#include <csignal>

#include "common/text.h"
#include "system/train_fixture.h"

namespace verto::testing {
namespace {

class Watching : public TrainFixture {
 protected:
  std::string page(const std::string& run = "run") { return folder_.read(run + "/report.html"); }

  static int count_in(const std::string& text, std::string_view part) {
    int count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
  }

  // All the event files, end to end.
  std::string events(const std::string& run = "run") {
    std::string bytes;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / run / "tensorboard")) {
      bytes += folder_.read(entry.path());
    }
    return bytes;
  }
};

TEST_F(Watching, ThePageShowsTheScoresAndTranslationsOfTheModel) {
  ASSERT_TRUE(train({"train.max_steps=30", "train.learning_rate=0.01"}).succeeded());
  const std::string output =
      split_lines(
          run_verto(folder_, {"translate", "--model", "run", "-i", "valid.en", "--precision", "float32"}).out)
          .at(0);
  const auto first_line = [&](const char* file) { return ">" + split_lines(folder_.read(file)).at(0) + "<"; };
  const std::string loss =
      std::to_string(records("valid").back().at("valid_loss").get<double>() + 0.0005).substr(0, 5);
  EXPECT_TRUE(mentions(page(), {">finished<", "<b>" + loss + "</b>", "at step 30", first_line("valid.en"),
                                first_line("valid.de"), ">" + output + "<", "<td>Kept</td><td>200</td>",
                                "<dt>max_steps</dt><dd><bdi>30<"}));

  const Json facts = Json::parse(run_verto(folder_, {"inspect", "run/report.html", "--json"}).out);
  EXPECT_EQ(facts.at("report"), "run/report.html");
  EXPECT_EQ(facts.at("tensorboard"), "run/tensorboard");
}

TEST_F(Watching, ThePageFollowsEachValidationAndAStopInAMovedFolder) {
  Process process(launch_on_config(folder_, "train", {"train.max_steps=100000000", "train.valid_every=3"}));
  ASSERT_TRUE(process.runs_until(
      [&] { return is_file(folder_ / "run/report.html") && page().find("at step 6") != std::string::npos; }));
  EXPECT_TRUE(mentions(page(), {">training</span>", "</html>"}));
  std::filesystem::rename(folder_ / "run", folder_ / "moved");
  process.signal(SIGTERM);
  static_cast<void>(process.wait());
  EXPECT_EQ(page("moved").find("http-equiv=\"refresh\""), std::string::npos);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "run/report.html"));
}

TEST_F(Watching, StepsThatAResumeTakesBackLeaveNoTrace) {
  const Settings settings{"train.valid_every=2", "train.log_every=1", "train.valid_metric=loss"};
  ASSERT_TRUE(train(with(settings, {"train.max_steps=6"})).succeeded());
  std::filesystem::remove_all(checkpoint(6));
  std::filesystem::remove_all(folder_ / "run/model");
  ASSERT_TRUE(train(settings).succeeded());
  EXPECT_TRUE(
      mentions(page(), {"From the validation at step 4", "settings-changed", "on resuming at step 4"}));
  EXPECT_EQ(count_in(page(), "at step 5") + count_in(page(), "at step 6"), 0);
  EXPECT_EQ(count_in(events(), "train/loss"), 4);
  EXPECT_EQ(count_in(events(), "valid/samples"), 2);
}

TEST_F(Watching, AFailureIsShownUntilItIsMendedAndEarlierWarningsStay) {
  ASSERT_TRUE(train().succeeded());
  ASSERT_TRUE(train({"train.max_steps=20", "train.learning_rate=30"}).warned("loss-exploded"));
  ASSERT_TRUE(train({"train.max_steps=60", "train.learning_rate=1e9"}).refused("diverged"));
  EXPECT_TRUE(mentions(
      page(), {">failed<", "<code>diverged<", "<code>update-skipped<", "<code>learning-rate-high<"}));
  ASSERT_TRUE(train({"train.max_steps=21"}).succeeded());
  EXPECT_EQ(count_in(page(), "<code>loss-exploded</code><small>2 times, last at step 21"), 1);
  for (const char* past : {"diverged", "update-skipped", "learning-rate-high"})
    EXPECT_EQ(count_in(page(), past), 0) << past;
}

TEST_F(Watching, PathsAndSentencesStayText) {
  const std::string run = "<img src=x>'\"&\x01\xff";
  std::filesystem::create_directory(folder_ / run);
  std::filesystem::copy(folder_ / "train.en", folder_ / "<i>.en");
  folder_.write("valid.en", "</dd><script>a(\"b\")</script> &amp; \x1b[2J\n");
  folder_.write("valid.de", "مرحبا <b>بك</b> في هذا المكان\n");
  ASSERT_TRUE(train({"run_dir=" + run, "data.train[0].source=<i>.en"}).succeeded());
  const std::string html = page(run);
  EXPECT_TRUE(mentions(html, {"&#60;img src=x&#62;&#39;&#34;&#38;\\x01\\xff", "&#60;i&#62;.en",
                              "&#60;script&#62;a(&#34;b&#34;)&#60;/script&#62; &#38;amp; \\x1b[2J",
                              "dir=\"auto\" lang=\"de\">مرحبا &#60;b&#62;"}));
  for (const char* markup : {"<img", "<script", "<i>", "\x1b", "\x01"}) {
    EXPECT_EQ(count_in(html, markup), 0) << markup;
  }
  EXPECT_TRUE(is_valid_utf8(html));
}

TEST_F(Watching, FilesInTheWayAreKeptAndChangeNoResult) {
  ASSERT_TRUE(train({"run_dir=clear"}).succeeded());
  const Settings names{"run/report.html", "run/report.json", "run/tensorboard"};
  for (const std::string& name : names) folder_.write(name, "mine");
  EXPECT_EQ(count_in(run_on_config(folder_, "check").err, "warning[report-not-written]"), 3);
  const Outcome trained = train({"train.valid_every=1", "train.save_every=4"});
  ASSERT_TRUE(trained.succeeded());
  EXPECT_EQ(count_in(trained.err, "warning[report-not-written]"), 3) << trained.err;
  EXPECT_EQ(weights_hash(checkpoint(4)), weights_hash(checkpoint(4, "clear")));

  for (const std::string& name : names) {
    EXPECT_EQ(folder_.read(name), "mine");
    std::filesystem::remove(folder_ / name);
  }
  ASSERT_TRUE(train().succeeded());
  EXPECT_EQ(count_in(events(), "valid/bleu"), 4);
  EXPECT_EQ(count_in(page(), "report-not-written"), 0);
}

TEST_F(Watching, AFailedWriteWarnsOnceAndLeavesTheLastPageWhole) {
  ASSERT_TRUE(train().succeeded());
  const std::string before = page();
  Launch launch = launch_on_config(folder_, "train");
  launch.before_exec = [] {
    const rlimit limit{10'000, 10'000};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  };
  const Outcome outcome = Process(launch).wait();
  EXPECT_TRUE(outcome.warned("report-not-written", {"run/report.html", "File too large"}));
  EXPECT_EQ(count_in(outcome.err, "report-not-written"), 1);
  EXPECT_EQ(page(), before);
}

}  // namespace
}  // namespace verto::testing
