#pragma once

#include <optional>
#include <span>

#include "corpus/forms.h"
#include "corpus/labels.h"
#include "corpus/row_parser.h"

namespace verto {

// Which of a table's first rows names its columns, if any does.
// Throws Error when the first row may as well be a header as a pair.
std::optional<std::size_t> find_header(std::span<const Row> head, const CorpusRequest& request,
                                       const LabelReader& labels);

}  // namespace verto
