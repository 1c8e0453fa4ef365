#include "checking.h"
#include "support/locations.h"

namespace verto::testing {
namespace {

TEST(CheckedRealRun, WithDefaultsRaisesNoAlarm) {
  const auto data = real_data();
  if (!data) GTEST_SKIP() << "VERTO_TEST_DATA is not set";
  Scratch folder;
  folder.write("run.yaml", "run_dir: run\ntrain: {epochs: 10}\n");
  const std::string corpus = *data / "multi30k";
  const Json report = check_as_json(
      folder, {"data.train.source=" + corpus + "/train.en.gz", "data.train.target=" + corpus + "/train.de.gz",
               "data.valid.source=" + corpus + "/val.en.gz", "data.valid.target=" + corpus + "/val.de.gz"});
  EXPECT_EQ(report.at("diagnostics"), Json::array());
  EXPECT_NEAR(report.at("plan").at("pairs_kept").get<double>(), 29'000, 10);
}

}  // namespace
}  // namespace verto::testing
