#pragma once

#include <functional>
#include <string_view>
#include <thread>
#include "common/reporter.h"

namespace verto {

// Passes on to the callbacks of a library call, any of which may be empty.
class CallbackReporter : public Reporter {
 public:
  CallbackReporter(DiagnosticSink on_diagnostic, ProgressSink on_progress,
                   std::function<void(std::string_view)> on_message = {})
      : on_diagnostic_(std::move(on_diagnostic)),
        on_progress_(std::move(on_progress)),
        on_message_(std::move(on_message)) {}

  void say(std::string_view lines) override {
    if (on_message_) on_message_(lines);
  }
  void report(const Diagnostic& diagnostic) override {
    if (on_diagnostic_) on_diagnostic_(diagnostic);
  }
  void progress(const Progress& progress) override {
    if (on_progress_ && std::this_thread::get_id() == caller_) on_progress_(progress);
  }

 private:
  DiagnosticSink on_diagnostic_;
  ProgressSink on_progress_;
  std::function<void(std::string_view)> on_message_;
  std::thread::id caller_ = std::this_thread::get_id();
};

// The `on_progress` of a translation's or a scoring's options, after their `should_stop` has been asked.
ProgressSink progress_sink_of(const auto& options) {
  return [&options](const Progress& progress) {
    if (options.should_stop && options.should_stop()) {
      throw Error(Diagnostic::error("cancelled", "the work was cancelled")
                      .at("should_stop", "returned true")
                      .fixed_by("ask again if the result is still wanted"));
    }
    if (options.on_progress) options.on_progress(progress);
  };
}

}  // namespace verto
