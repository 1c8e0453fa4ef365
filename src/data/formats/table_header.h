#pragma once

#include <optional>
#include <span>

#include "data/formats/forms.h"
#include "data/formats/labels.h"
#include "data/formats/row_parser.h"

namespace verto::data {

// Which of a table's first rows names its columns, if any does.
// Throws Error when the first row may as well be a header as a pair.
std::optional<std::size_t> find_header(std::span<const Row> head, const CorpusRequest& request,
                                       const LabelReader& labels);

}  // namespace verto::data
