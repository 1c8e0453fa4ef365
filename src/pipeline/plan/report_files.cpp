#include "pipeline/plan/report_files.h"

#include <fmt/format.h>

#include <cerrno>

namespace verto::pipeline {

Diagnostic report_not_written(const std::filesystem::path& output, std::vector<Evidence> reasons) {
  Diagnostic warning =
      Diagnostic::warning("report-not-written", fmt::format("training goes on without {}", output.string()));
  warning.evidence = std::move(reasons);
  return warning.fixed_by(
      "move what is in the way, or free some space; the next start writes the whole history");
}

std::optional<Diagnostic> notice_foreign_report_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) return std::nullopt;
  const std::string_view own_start =
      path.extension() == ".html" ? report_page_heading : "{\n  \"format\": \"verto-report\"";
  if (is_file(path)) {
    std::string start(own_start.size(), '\0');
    Findings().attempt([&] { start.resize(InputFile(path).read(start)); });
    if (own_start.starts_with(start)) return std::nullopt;  // whole, or cut short
  }
  return report_not_written(path, {{path.string(), "was not written by Verto, and is left as it is"}});
}

void check_report_files(const RunFolder& run, Findings& findings) {
  for (const std::filesystem::path& path : {run.report(), run.report_notes()}) {
    if (const auto foreign = notice_foreign_report_file(path)) findings.add(*foreign);
  }
  std::error_code ignored;
  if (std::filesystem::exists(run.tensorboard(), ignored) && !is_folder(run.tensorboard())) {
    // In the words of the failure that training will meet, so that it is reported once.
    findings.add(report_not_written(
        run.tensorboard(), {{run.tensorboard().string(), std::generic_category().message(ENOTDIR)}}));
  }
}

}  // namespace verto::pipeline
