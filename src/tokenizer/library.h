#pragma once

#include <sentencepiece_processor.h>

#include <mutex>

namespace verto::tokenizer {

// Call before any use of SentencePiece, which otherwise logs to standard error.
inline void silence_sentencepiece() {
  static std::once_flag once;
  constexpr int fatal_only = 3;
  std::call_once(once, sentencepiece::SetMinLogLevel, fatal_only);
}

}  // namespace verto::tokenizer
