#include "tokenizer/tokenizer_files.h"

#include "base/files.h"
#include "base/safe_write.h"

namespace verto {
namespace {

bool has_joint_tokenizer(const std::filesystem::path& folder) {
  return is_file(folder / tokenizer_file_names(true).source);
}

}  // namespace

TokenizerFileNames tokenizer_file_names(bool joint) {
  if (joint) return {"joint.model", "joint.model"};
  return {"source.model", "target.model"};
}

void write_tokenizers(const std::filesystem::path& folder, const TokenizerPair& tokenizers) {
  const TokenizerFileNames names = tokenizer_file_names(tokenizers.is_joint());
  write_file(folder / names.source, tokenizers.source.model_bytes());
  if (!tokenizers.is_joint()) write_file(folder / names.target, tokenizers.target.model_bytes());
}

bool has_tokenizers(const std::filesystem::path& folder) {
  const TokenizerFileNames separate = tokenizer_file_names(false);
  return has_joint_tokenizer(folder) ||
         (is_file(folder / separate.source) && is_file(folder / separate.target));
}

TokenizerPair read_tokenizers(const std::filesystem::path& folder) {
  const bool joint = has_joint_tokenizer(folder);
  const TokenizerFileNames names = tokenizer_file_names(joint);
  const Tokenizer source = Tokenizer::load(folder / names.source);
  return {source, joint ? source : Tokenizer::load(folder / names.target)};
}

}  // namespace verto
