#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pipeline/report/metric_record.h"
#include "pipeline/report/notes.h"

namespace verto::pipeline {

// The bytes of TensorBoard's event files: protocol buffers, each framed as a TFRecord.
// A `time` is in seconds since 1970.

// The format's version, and a mark that tells a watching reader to forget what earlier files said.
std::string opening_events(double time);

std::string scalars_event(const MetricRecord& record, double time);
std::string samples_event(const SampleSet& set, double time);

}  // namespace verto::pipeline
