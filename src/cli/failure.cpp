#include "cli/failure.h"

#include <filesystem>
#include <new>

namespace verto::cli {

int report_failure(Reporter& console) {
  console.end_progress();
  try {
    throw;
  } catch (const Error& error) {
    console.say(error.what());
    return error.cause() == Cause::input ? input_at_fault : other_failure;
  } catch (const std::bad_alloc&) {
    console.report(Diagnostic::error("out-of-memory", "the machine ran out of memory")
                       .fixed_by("close other programs, or use fewer tokens a batch"));
  } catch (const std::filesystem::filesystem_error& error) {
    console.report(Diagnostic::error("read-failed", "cannot use " + error.path1().string())
                       .at(error.path1().string(), error.code().message())
                       .fixed_by("check the path and its permissions"));
  } catch (const std::exception& error) {
    console.report(Diagnostic::error("internal", "Verto met a fault of its own")
                       .at("cause", error.what())
                       .fixed_by("report it, with the command that you ran"));
  }
  return other_failure;
}

}  // namespace verto::cli
