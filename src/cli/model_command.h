#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "translate/loaded_model.h"

namespace verto::cli {

// --device, --precision and --threads.
void declare_load_options(OptionSet& options, LoadOptions& load);

// A command that runs a model over lines of text, with the flags that all such commands share.
class ModelCommand : public Command {
 public:
  void declare(OptionSet& options) override;

 protected:
  enum class Format { text, jsonl };

  // Also says which device is used.
  [[nodiscard]] translate::LoadedModel load(Reporter& console, LoadOptions::Precision usual_on_cpu,
                                            bool knows_direction = true) const;

  [[nodiscard]] ProgressSink progress_for(Reporter& console, const std::vector<std::string>& inputs) const;
  [[nodiscard]] static DiagnosticSink sink_for(Reporter& console);

  std::vector<std::string> model_paths_;
  std::string output_path_;
  std::optional<std::int64_t> batch_tokens_;
  Format format_ = Format::text;
  std::string encoding_ = "utf-8";
  std::vector<std::string> allowed_;
  model::Direction direction_;

 private:
  LoadOptions load_options_;
};

}  // namespace verto::cli
