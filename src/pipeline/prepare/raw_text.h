#pragma once

#include <memory>
#include <optional>

#include "data/formats/pair_reader.h"
#include "pipeline/prepare/corpora.h"

namespace verto::pipeline {

// Judges by a corpus's first lines whether a side is written in the pieces of that side's tokenizer, and
// records it in the corpus. Problems with the files are left for the pass that reads them whole.
void detect_own_pieces(Corpus& corpus, const std::optional<tokenizer::Tokenizer>& source,
                       const std::optional<tokenizer::Tokenizer>& target, const Config& config);

// A note for each side that detect_own_pieces found.
void report_own_pieces(const Corpus& corpus, Findings& findings);

// Fills in the corpus's preview, and notes text that is passed over. Problems are left as above.
void preview_corpus(Corpus& corpus, const Config& config, Findings& findings);

// Opens a corpus, turning such sides back into the text that they spell, and normalizing it. Checks, held-out
// pairs and ids are then those of that text.
std::unique_ptr<data::PairReader> open_raw_text(const Corpus& corpus, const Config& config);

}  // namespace verto::pipeline
