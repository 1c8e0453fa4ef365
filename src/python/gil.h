#pragma once

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <atomic>
#include <chrono>
#include <thread>

namespace verto::python {

// Python kills a daemon thread that asks for the GIL during its shutdown, and C++ frames cannot be unwound
// that way. So work that runs without the GIL is counted, and is ended before the shutdown begins.
class WorkWithoutGil {
 public:
  WorkWithoutGil() {
    leave_if_exiting();
    ++under_way;
    state_ = PyEval_SaveThread();
  }
  WorkWithoutGil(const WorkWithoutGil&) = delete;
  WorkWithoutGil& operator=(const WorkWithoutGil&) = delete;
  ~WorkWithoutGil() {
    PyEval_RestoreThread(state_);
    --under_way;
  }

  // With the GIL. SystemExit ends a thread quietly.
  static void leave_if_exiting() {
    if (exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw nanobind::python_error();
  }

  static void end_at_exit() {
    ::pthread_atfork(nullptr, nullptr, [] { under_way = 0; });
    nanobind::module_::import_("atexit").attr("register")(nanobind::cpp_function([] {
      exiting_thread = std::this_thread::get_id();
      const nanobind::gil_scoped_release released;
      while (under_way > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }));
  }

 private:
  static inline std::atomic<int> under_way = 0;
  static inline std::thread::id exiting_thread;  // guarded by the GIL

  PyThreadState* state_;
};

}  // namespace verto::python
