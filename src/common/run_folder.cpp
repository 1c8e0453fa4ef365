#include "common/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <system_error>

#include "common/safe_write.h"
#include "verto/diagnostic.h"

namespace verto {

RunLock::RunLock(const RunFolder& run, Reporter& reporter) {
  create_folder(run.root);
  // The folder's lock outlasts a deleted log. The log's reaches other hosts: NFS shares only the locks of
  // files that are open for writing.
  folder_.emplace(run.root);
  const bool folder_is_taken = ::flock(folder_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  const std::filesystem::path log = run.log();
  const int descriptor = ::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_write_error(log, errno);
  descriptor_ = Descriptor(descriptor);
  const int failure = ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  if (folder_is_taken || failure == EWOULDBLOCK) {
    throw Error(Diagnostic::error("run-locked", "another Verto process is using this run folder")
                    .at(run.root.string(), "is locked by a training or preparation that is still running")
                    .fixed_by("wait for it or stop it, or set run_dir to another folder"));
  }
  if (failure != 0) {
    reporter.report(
        Diagnostic::warning("run-not-locked", "this file system cannot lock the run folder")
            .at(log.string(), std::generic_category().message(failure))
            .fixed_by("take care that no second training or preparation uses it at the same time"));
  }
  for (const auto& folder : {run.root, run.tokenizer(), run.shards(), run.checkpoints()}) {
    remove_leftovers(folder);
  }
}

}  // namespace verto
