#pragma once

#include <string>

#include "cli/command.h"
#include "common/io/line_reader.h"
#include "tokenizer/tokenizer.h"

namespace verto::cli {

// A command that turns each line into one line with a tokenizer.
class TokenizerCommand : public Command {
 public:
  void declare(OptionSet& options) override;
  int run(Reporter& console) override;

 protected:
  // `line` is text that may hold invalid bytes. The result holds no line feed.
  [[nodiscard]] virtual std::string convert(const tokenizer::Tokenizer& tokenizer,
                                            const Line& line) const = 0;

  [[nodiscard]] std::string origin_of(const Line& line) const;

  Side side_ = Side::source;
  bool uses_ids_ = false;
  std::string model_path_;

 private:
  [[nodiscard]] tokenizer::Tokenizer load_tokenizer() const;

  std::string input_path_;
  std::string output_path_;
  std::string encoding_ = "utf-8";
  std::string input_name_;
};

}  // namespace verto::cli
