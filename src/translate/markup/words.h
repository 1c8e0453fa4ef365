#pragma once

#include <span>
#include <string_view>
#include <vector>
#include "common/tokens.h"
#include "tokenizer/tokenizer.h"
#include "translate/markup/rich_text.h"

namespace verto::translate {

// The units that are aligned: each run of letters and digits, and each other visible character. In scripts
// without spaces, each letter is one. None reaches across one of `cuts`, which are in order.
std::vector<Span> words_in(std::string_view text, std::span<const std::size_t> cuts = {});

// Where the text of each piece lies, although the tokenizer may have respelt or lost some of it. A piece that
// is only a space lies with the next.
std::vector<Span> locate_pieces(std::string_view text, std::span<const TokenId> ids,
                                const tokenizer::Tokenizer& tokenizer);

}  // namespace verto::translate
