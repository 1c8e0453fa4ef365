#include "pipeline/report/page.h"

#include "pipeline/report/markup.h"

namespace verto::pipeline {

std::string page_html(const PageContent& content) {
  std::string page = summary_html(content) + "<main>\n";
  for (const auto part :
       {curves_html, corpus_html, diagnostics_html, samples_html, validations_html, settings_html}) {
    page += part(content);
  }
  return document_html(content.config.run_dir, page + "</main>\n", content.status == RunStatus::training);
}

}  // namespace verto::pipeline
