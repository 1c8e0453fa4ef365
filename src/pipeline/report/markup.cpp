#include "pipeline/report/markup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "pipeline/plan/report_files.h"
#include "pipeline/report/style.h"

namespace verto::pipeline {

std::string escape_html(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  std::string escaped;
  for (const char byte : printable(text)) {
    if (special.find(byte) == std::string_view::npos) {
      escaped += byte;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return escaped;
}

std::string isolated_html(std::string_view text) {
  return fmt::format("<bdi>{}</bdi>", escape_html(text));
}

std::string format_figure(double value, int decimals) {
  if (!std::isfinite(value)) return "not finite";
  if (std::abs(value) >= 1e9) return fmt::format("{:.2e}", value);
  if (std::abs(value) >= 1000) return format_count(std::llround(value));
  return fmt::format("{:.{}f}", value, decimals);
}

std::string meter_html(double share) {
  return fmt::format(R"(<svg class="meter" aria-hidden="true"><rect width="{:.1f}%" height="100%"/></svg>)",
                     share > 0 ? std::min(share, 1.0) * 100 : 0);
}

std::string section_html(std::string_view title, std::string_view aside, std::string_view body) {
  return fmt::format("<section>\n<div class=\"heading\"><h2>{}</h2><p>{}</p></div>\n{}</section>\n", title,
                     aside, body);
}

std::string document_html(std::string_view title, std::string_view body, bool refreshes) {
  return fmt::format(R"({}<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}<title>{} – Verto</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     report_page_heading, refreshes ? "<meta http-equiv=\"refresh\" content=\"60\">\n" : "",
                     escape_html(title), page_style, body);
}

}  // namespace verto::pipeline
