#include "pipeline/prepare/dropped_list.h"

#include <fmt/format.h>

#include "common/text.h"

namespace verto::pipeline {
namespace {

// One cell of one row, whatever the text holds. A spreadsheet would run a cell that starts as a formula does,
// and would join rows at one that opens a quotation.
std::string escaped_cell(std::string_view text) {
  constexpr std::string_view special_at_start = "=+-@\"";
  std::string cell;
  for (const char byte : text) {
    if (byte == '\\' || (cell.empty() && special_at_start.find(byte) != std::string_view::npos)) {
      cell += fmt::format("\\x{:02x}", byte);
    } else {
      cell += byte;
    }
  }
  return printable(cell);
}

}  // namespace

DroppedList::DroppedList(std::filesystem::path path) : file_(std::move(path)) {
  file_.write("file\tline\treason\tsource\ttarget\n");
}

void DroppedList::add(std::string_view file, const data::TextPair& pair, std::string_view reason) {
  file_.write(fmt::format("{}\t{}\t{}\t{}\t{}\n", escaped_cell(file), pair.line, reason,
                          escaped_cell(pair.source), escaped_cell(pair.target)));
}

}  // namespace verto::pipeline
