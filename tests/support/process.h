#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/scratch.h"

namespace verto::testing {

struct Outcome {
  int status = -1;  // the exit status, or 128 plus the signal that ended the process
  std::string out;
  std::string err;
  std::int64_t peak_memory = 0;  // bytes

  // EXPECT_TRUE(outcome.succeeded()), and so on. Each shows standard error on failure.
  [[nodiscard]] ::testing::AssertionResult succeeded() const;
  [[nodiscard]] ::testing::AssertionResult stopped_by(int signal) const;
  [[nodiscard]] ::testing::AssertionResult refused(std::string_view code,
                                                   std::initializer_list<std::string_view> parts = {}) const;
  [[nodiscard]] ::testing::AssertionResult warned(std::string_view code,
                                                  std::initializer_list<std::string_view> parts = {}) const;
};

struct Launch {
  std::vector<std::string> command;  // the program, found on PATH, and its arguments
  std::filesystem::path folder;      // the working directory
  std::string input;
  std::function<void()> before_exec;  // runs in the child, for limits and redirections
};

// A running program. Killed with this object unless waited for.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  [[nodiscard]] bool is_running() const;
  [[nodiscard]] std::string err_so_far() const { return streams_.read("err"); }
  // Polls until `condition` holds. False if the program ends first, or after two minutes.
  [[nodiscard]] bool runs_until(const std::function<bool()>& condition) const;
  Outcome wait();

 private:
  Scratch streams_;
  pid_t id_ = -1;
};

// The built `verto` with these arguments, in the scratch folder.
Launch verto_launch(const Scratch& folder, std::vector<std::string> arguments, std::string input = "");
Outcome run_verto(const Scratch& folder, std::vector<std::string> arguments, std::string input = "");

}  // namespace verto::testing
