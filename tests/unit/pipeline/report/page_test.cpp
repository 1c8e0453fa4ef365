#include "pipeline/report/page.h"

#include <gtest/gtest.h>

#include <cmath>

#include "common/text.h"
#include "pipeline/report/charts.h"
#include "support/assertions.h"

namespace verto::testing {
namespace {

// A run whose every text is `text`.
PageContent content_saying(const std::string& text) {
  PageContent content;
  content.config.run_dir = text;
  content.config.data.source_language = content.config.data.target_language = text;
  content.config.train.init_from = text;
  content.config.train.max_steps = 200;
  content.plan = {.pairs_kept = 90,
                  .corpora = {{text, 90, 1, 1}},
                  .model = text,
                  .length = {.pairs_per_epoch = 90, .steps_per_epoch = 9},
                  .stopping_rule = text};
  content.stats = {.corpora = {{.pairs = 90}}, .dropped = {{text, 6}}, .held_out = 4};
  content.state = {.step = 100, .position = {.epoch = 0, .place = 45}, .seconds = 50};
  content.state.best = {.step = 50, .loss = 1.5, .bleu = 31.25, .chrf = 55.5};
  const Diagnostic warning = Diagnostic::warning(text, text).at(text, text).fixed_by(text);
  content.diagnostics = {warning};
  content.notes = {{{50, {{text, text, text}}}, {100, {{text, text, text}}}}, {{7, false, warning}}};
  return content;
}

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size())) {
    text.replace(at, part.size(), by);
  }
  return text;
}

void expect_only_finite_numbers(const std::string& html) {
  for (const char* word : {"nan", "inf%", "inf ", "inf<"})
    EXPECT_EQ(html.find(word), std::string::npos) << word;
}

TEST(Page, UsersTextChangesNothingButText) {
  using namespace std::string_literals;
  const std::string page =
      page_html(content_saying("</title><script a=\"b\" c='d'>&lt;{}\0\n\x1b\xff\xc2\x85"s));
  const std::string shown =
      "&#60;/title&#62;&#60;script a=&#34;b&#34; c=&#39;d&#39;&#62;&#38;lt;{}"
      "\\x00\\x0a\\x1b\\xff\\xc2\\x85";
  EXPECT_EQ(page, replaced(page_html(content_saying("PLAIN")), "PLAIN", shown));
  EXPECT_TRUE(is_valid_utf8(page));
}

TEST(Page, LoadsNothingAndRunsNothing) {
  const std::string page = page_html(content_saying("x"));
  EXPECT_TRUE(mentions(page, {"Content-Security-Policy\" content=\"default-src 'none';"}));
  for (const char* part : {"<script", "src=", "url(", "@import", "://", "<link"}) {
    EXPECT_EQ(page.find(part), std::string::npos) << part;
  }
}

TEST(Page, SaysWhereTheRunStands) {
  PageContent content = content_saying("x");
  EXPECT_TRUE(
      mentions(page_html(content),
               {">training</span>", "http-equiv=\"refresh\"", "<b>31.2</b>best model, step 50",
                "up to 50 s left", "2 problems", "<td>Read</td><td>100</td>", "<td>6</td><td>6.0%</td>",
                "<b>50% seen</b>", "From the validation at step 100; the best model is of step 50"}));
  content.status = RunStatus::finished;
  EXPECT_EQ(page_html(content).find("refresh"), std::string::npos);
}

TEST(Page, AWarningThatRecursIsShownOnceWithAllItsEvidence) {
  PageContent content;
  for (const int step : {3, 8}) {
    content.notes.add(
        {step, false, Diagnostic::warning("update-skipped", "skipped").at(std::to_string(step), "bad")});
  }
  EXPECT_TRUE(mentions(diagnostics_html(content),
                       {"2 times, last at step 8", "8</bdi></dt><dd>bad</dd><dt><bdi>3<"}));
}

TEST(Page, TheBestSamplesOfOtherValidationPairsAreLeftOut) {
  PageContent content = content_saying("x");
  content.notes.sample_sets.front().samples.front().source = "another";
  EXPECT_EQ(samples_html(content).find("Best"), std::string::npos);
}

TEST(Page, ARunThatHasNotBegunHasOne) {
  PageContent content = content_saying("x");
  content.state = {};
  content.notes = {};
  const std::string page = page_html(content);
  EXPECT_TRUE(mentions(page, {"not validated yet", "Nothing to plot yet", "<b>0% seen</b>"}));
  expect_only_finite_numbers(page);
}

TEST(Page, StaysSmallAfterAMillionRecords) {
  PageContent content = content_saying("x");
  content.state.step = 1'000'000;
  for (int step = 1; step <= 1'000'000; ++step) {
    const double value = step % 1001 == 0 ? std::nan("") : 2 + std::sin(step);
    content.history.add(
        {step % 2 == 0, step, value, 1, 1, 1, value, value, value, value, value, value, value});
  }
  const std::string page = page_html(content);
  EXPECT_LT(page.size(), 400'000);
  EXPECT_TRUE(mentions(page, {"The latest 20 of 500,000", "the mean of 2,048 records", "× 999 not finite"}));
  expect_only_finite_numbers(page);
}

TEST(LineChart, PlacesPointsAndBreaksWhereAValueIsNotFinite) {
  Curve curve;
  int step = 0;
  for (const double value : {10.0, 5.0, std::nan(""), 2.5}) curve.add(step += 25, value);
  const std::string html =
      line_chart_html({.title = "Loss", .lines = {{"training", &curve}}, .last_step = 100});
  EXPECT_TRUE(mentions(
      html, {"d=\"M25.00 0.00L50.00 50.00M100.00 75.00h0\"", "not finite at step 75", "× 1 not finite"}));
}

TEST(LineChart, OneValidationIsADot) {
  Curve curve;
  curve.add(4, 0);
  const std::string html = line_chart_html({.title = "BLEU", .lines = {{"BLEU", &curve}}, .last_step = 4});
  EXPECT_TRUE(mentions(html, {R"(<circle cx="100.00%" cy="100.00%")"}));
}

TEST(LineChart, AnExplosionDoesNotFlattenTheRest) {
  Curve curve;
  for (const double value : {1.0, 10.0, 1e4, 1e308}) curve.add(1, value);
  const std::string html = line_chart_html(
      {.title = "Loss", .scale = LineChart::Scale::fitted, .lines = {{"training", &curve}}, .last_step = 1});
  EXPECT_TRUE(mentions(html, {"log scale", "cy=\"75.00%\""}));
  expect_only_finite_numbers(html);
}

}  // namespace
}  // namespace verto::testing
