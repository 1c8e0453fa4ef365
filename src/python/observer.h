#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include "python/conversions.h"
#include "python/gil.h"

namespace verto::python {

// Passes what long work tells on to an Observer of verto/_observer.py, taking the GIL to do so. Python runs
// its signal handlers within those calls, which is how Ctrl-C gets through. The object must outlive this.
class Observer {
 public:
  explicit Observer(nb::handle observer) : observer_(observer) {}

  // The callbacks refer to this object.
  template <typename Request>
  Request attached_to(Request request) {
    request.on_diagnostic = [this](const Diagnostic& diagnostic) {
      call([&] { observer_.attr("report")(to_python(diagnostic)); });
    };
    request.on_progress = [this](const Progress& progress) { show(progress); };
    if constexpr (requires { request.on_message; }) {
      request.on_message = [this](std::string_view lines) {
        call([&] { observer_.attr("say")(to_python(lines)); });
      };
      // Training first asks once it has something to save. From then on, an exception waits for that.
      request.should_stop = [this] {
        defers_ = true;
        call([&] { should_stop_ = should_stop_ || nb::cast<bool>(observer_.attr("should_stop")()); });
        return should_stop_ || deferred_;
      };
    } else if constexpr (requires { request.should_stop; }) {
      request.should_stop = [this] { return should_stop_; };
    }
    return request;
  }

  void raise_deferred() const {
    if (deferred_) std::rethrow_exception(deferred_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Short calls never wait for the GIL.
  void show(const Progress& progress) {
    if (Clock::now() - last_shown_ < std::chrono::milliseconds(40)) return;
    call([&] {
      observer_.attr("progress")(to_python(progress.task),
                                 progress.fraction ? nb::cast(*progress.fraction) : nb::none(),
                                 to_python(progress.detail));
      should_stop_ = should_stop_ || nb::cast<bool>(observer_.attr("should_stop")());
    });
    last_shown_ = Clock::now();
  }

  void call(const auto& python) {
    const nb::gil_scoped_acquire gil;
    try {
      WorkWithoutGil::leave_if_exiting();
      python();
    } catch (const nb::python_error&) {
      if (!defers_ || deferred_) throw;
      deferred_ = std::current_exception();
    }
  }

  nb::handle observer_;
  Clock::time_point last_shown_ = Clock::now();
  bool should_stop_ = false;
  bool defers_ = false;
  std::exception_ptr deferred_;
};

}  // namespace verto::python
