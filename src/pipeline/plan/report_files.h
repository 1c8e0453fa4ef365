#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "common/findings.h"
#include "common/run_folder.h"

namespace verto::pipeline {

// A run can do without its page and its event files, so whatever is in their way is only warned of, and is
// never replaced.

// How Verto knows a page for its own.
inline constexpr std::string_view report_page_heading = "<!DOCTYPE html>\n<!-- Written by Verto. -->\n";

Diagnostic report_not_written(const std::filesystem::path& output, std::vector<Evidence> reasons);

// A warning if something that Verto did not write has the place of report.html or report.json.
std::optional<Diagnostic> notice_foreign_report_file(const std::filesystem::path& path);

void check_report_files(const RunFolder& run, Findings& findings);

}  // namespace verto::pipeline
