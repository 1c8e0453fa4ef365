#pragma once

#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/hash.h"
#include "support/assertions.h"
#include "support/runs.h"

namespace verto::testing {

using Overrides = std::vector<std::string>;

// What `verto check run.yaml --json` prints.
inline Json check_as_json(const Scratch& folder, const Overrides& settings = {}) {
  Launch launch = launch_on_config(folder, "check", settings);
  launch.command.emplace_back("--json");
  return parse_json(Process(launch).wait().out);
}

// The codes of the errors, in order.
inline std::vector<std::string> error_codes(const Json& report) {
  std::vector<std::string> codes;
  for (const Json& diagnostic : report.at("diagnostics")) {
    if (diagnostic.at("severity") == "error") codes.push_back(diagnostic.at("code"));
  }
  return codes;
}

// `settings` provoke the diagnostic; with its fix_settings added, training succeeds without it.
inline ::testing::AssertionResult suggested_fix_works(const Scratch& folder, const std::string& code,
                                                      Overrides settings) {
  const Json report = check_as_json(folder, settings);
  const std::size_t given = settings.size();
  for (const Json& diagnostic : report.at("diagnostics")) {
    if (diagnostic.at("code") != code) continue;
    for (const Json& setting : diagnostic.at("fix_settings")) settings.push_back(setting);
  }
  if (settings.size() == given) return ::testing::AssertionFailure() << "no fix in " << dump_json(report, 2);
  const Outcome training = run_on_config(folder, "train", settings);
  if (training.err.find("[" + code + "]") == std::string::npos) return training.succeeded();
  return ::testing::AssertionFailure() << "the fix changed nothing:\n" << training.err;
}

// Every entry below the folder, with its time of change and its content's hash.
inline std::map<std::string, std::string> folder_state(const Scratch& folder) {
  std::map<std::string, std::string> state;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    state[entry.path()] = std::to_string(entry.last_write_time().time_since_epoch().count()) +
                          (entry.is_regular_file() ? hash_file(entry.path()) : "");
  }
  return state;
}

}  // namespace verto::testing
