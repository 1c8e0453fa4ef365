#include "pipeline/report/page.h"

#include <fmt/format.h>

#include "pipeline/plan/report_files.h"
#include "pipeline/report/markup.h"
#include "pipeline/report/style.h"

namespace verto::pipeline {

std::string page_html(const PageContent& content) {
  std::string page(report_page_heading);
  page += R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";
  if (content.status == RunStatus::training) page += "<meta http-equiv=\"refresh\" content=\"60\">\n";
  page += fmt::format("<title>{} – Verto</title>\n<style>{}</style>\n</head>\n<body>\n",
                      escape_html(content.config.run_dir), page_style);
  page += summary_html(content);
  page += "<main>\n";
  for (const auto part :
       {curves_html, corpus_html, diagnostics_html, samples_html, validations_html, settings_html}) {
    page += part(content);
  }
  return page + "</main>\n</body>\n</html>\n";
}

}  // namespace verto::pipeline
