#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/advice.h"
#include "base/findings.h"
#include "base/reporter.h"

namespace verto {

// What `verto init` is told.
struct InitRequest {
  std::string source;
  std::string target;
  std::string valid_source;
  std::string valid_target;
  std::string source_language;
  std::string target_language;
  std::string encoding;
  std::optional<std::int64_t> max_length;
  std::optional<double> max_length_ratio;
  std::string run_dir;
  std::optional<Preset> preset;
  std::optional<double> max_minutes;
  std::vector<std::string> allow;

  void declare(OptionSet& options);
};

// With a fix that names init's flags in place of the keys that they set.
Diagnostic with_init_flags(Diagnostic diagnostic);

// A commented config. It reads the corpus once and checks it as `verto check` would; if that adds an error to
// `findings`, there is no config.
std::optional<std::string> starting_config(const InitRequest& request, const Host& host, Findings& findings,
                                           Reporter& reporter);

}  // namespace verto
