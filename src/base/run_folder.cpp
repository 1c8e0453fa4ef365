#include "base/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "base/safe_write.h"
#include "verto/diagnostic.h"

namespace verto {

RunLock::RunLock(const RunFolder& run) {
  create_folder(run.root);
  // The folder's lock outlasts a deleted log. The log's reaches other hosts: NFS shares only the locks of
  // files that are open for writing.
  folder_.emplace(run.root);
  const bool folder_is_taken = ::flock(folder_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  const std::filesystem::path log = run.log();
  const int descriptor = ::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_write_error(log, errno);
  descriptor_ = Descriptor(descriptor);
  if (folder_is_taken || ::flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (!folder_is_taken && errno != EWOULDBLOCK) throw_write_error(log, errno);
    throw Error(Diagnostic::error("run-locked", "another Verto process is using this run folder")
                    .at(run.root.string(), "is locked by a training or preparation that is still running")
                    .fixed_by("wait for it or stop it, or set run_dir to another folder"));
  }
  for (const auto& folder : {run.root, run.tokenizer(), run.shards(), run.checkpoints()}) {
    remove_leftovers(folder);
  }
}

}  // namespace verto
