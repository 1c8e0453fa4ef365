#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/line_output.h"
#include "translate/line_windows.h"
#include "translate/loaded_model.h"

namespace verto::cli {

// A command that runs a model over lines of text, with the flags that all such commands share.
class ModelCommand : public Command {
 public:
  void declare(OptionSet& options) override;

 protected:
  enum class Format { text, jsonl };

  // Reads the inputs once through, if they are files, for what would otherwise show only at the end: counts
  // that differ, another encoding, or foreign pieces. The first is source text, and a second is target text.
  void look_ahead(const std::vector<std::string>& paths, const tokenizer::TokenizerPair& tokenizers) const;

  // Also says which device is used.
  [[nodiscard]] translate::LoadedModel load(Reporter& console, LoadOptions::Precision usual_on_cpu,
                                            bool knows_direction = true) const;

  // Calls `write_window` for each window of the input, and then commits the output. It may tell how far
  // it is through its window.
  void work_through(translate::LineWindows& input, LineOutput& output, Reporter& console,
                    const std::function<void(const search::ShareDone&)>& write_window) const;

  [[nodiscard]] static DiagnosticSink sink_for(Reporter& console);

  std::string model_path_;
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
