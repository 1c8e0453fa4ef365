#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "translate/line_windows.h"
#include "translate/loaded_model.h"

namespace verto {

// A command that runs a model over lines of text, with the flags that all such commands share.
class ModelCommand : public Command {
 public:
  void declare(OptionSet& options) override;

 protected:
  enum class Format { text, jsonl };

  // Reads the inputs once through, if they are files, for what would otherwise end the job half-way: counts
  // that differ, or a line too long to take whole. The first is source text, and a second is target text.
  void look_ahead(const std::vector<std::string>& paths) const;

  // Also says which device is used.
  [[nodiscard]] LoadedModel load(Reporter& console) const;

  void show_progress(Reporter& console, const LineWindows& input) const;

  std::string model_path_;
  std::string output_path_;
  std::optional<std::int64_t> batch_tokens_;
  Format format_ = Format::text;
  std::string encoding_ = "utf-8";
  std::vector<std::string> allowed_;

 private:
  LoadOptions load_options_;
};

}  // namespace verto
