#include "pipeline/report/metric_record.h"

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/document.h"

namespace verto::pipeline {
namespace {

std::optional<MetricRecord> parse_metric_record(std::string_view line) {
  Json record = parse_json(line);
  if (!record.is_object() || !record["step"].is_number_integer() || !record["kind"].is_string()) return {};
  const auto kind = record["kind"].get<std::string>();
  if (kind != "train" && kind != "valid") return {};
  const auto figure_in = [](const Json& object, std::string_view name) {
    const auto found = object.find(name);
    return found != object.end() && found->is_number() ? found->get<double>()
                                                       : std::numeric_limits<double>::quiet_NaN();
  };
  const auto figure = [&](std::string_view name) { return figure_in(record, name); };
  std::vector<training::SetScores> sets;
  for (const auto& [name, set] : record["sets"].items())
    sets.push_back({name, figure_in(set, "loss"), figure_in(set, "bleu"), figure_in(set, "chrf")});
  return MetricRecord{.is_validation = kind == "valid",
                      .step = record["step"].get<std::int64_t>(),
                      .epoch = figure("epoch"),
                      .pairs_seen = figure("pairs_seen"),
                      .target_tokens_seen = figure("target_tokens_seen"),
                      .seconds = figure("seconds"),
                      .loss = figure("loss"),
                      .target_tokens_per_second = figure("target_tokens_per_second"),
                      .learning_rate = figure("learning_rate"),
                      .gradient_norm = figure("gradient_norm"),
                      .valid_loss = figure("valid_loss"),
                      .bleu = figure("bleu"),
                      .chrf = figure("chrf"),
                      .sets = std::move(sets)};
}

}  // namespace

void MetricsReader::read_new(const std::function<void(const MetricRecord&)>& visit) {
  while (const std::size_t count = file_.read(buffer_)) {
    std::string_view rest(buffer_.data(), count);
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      unfinished_line_ += rest.substr(0, end);
      rest.remove_prefix(end + 1);
      const std::optional<MetricRecord> record = parse_metric_record(unfinished_line_);
      unfinished_line_.clear();
      if (record) visit(*record);
    }
    unfinished_line_ += rest;
  }
}

}  // namespace verto::pipeline
