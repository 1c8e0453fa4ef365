#pragma once

#include "support/assertions.h"
#include "support/process.h"
#include "support/toy_models.h"

namespace verto::testing {

// Commands on a model with hand-set weights, in the folder "model".
class ModelCommandTest : public ::testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  // Ends as soon as it may, so that it writes "Hund" for each part.
  void write_terse_model() { write_constant_model(folder_ / "model", {{"</s>", 20}, {"▁Hund", 10}}); }

  [[nodiscard]] Launch launch(const std::string& command, Lines flags, std::string input = "") const {
    flags.insert(flags.begin(), {command, "--model", "model", "--threads", "1"});
    return verto_launch(folder_, std::move(flags), std::move(input));
  }

  [[nodiscard]] Outcome translate(std::string input, Lines flags = {}) const {
    return Process(launch("translate", std::move(flags), std::move(input))).wait();
  }

  Scratch folder_;
};

}  // namespace verto::testing
