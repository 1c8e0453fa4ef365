"""The `verto` command, which is the program itself."""

import os
import signal
import sys
from pathlib import Path

from verto import _torch


def main() -> None:
    if _torch.IS_BORROWED and (folder := _torch.library_folder()) is not None:
        os.environ["LD_LIBRARY_PATH"] = ":".join(
            filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")])
        )
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the program would inherit
    os.execv(Path(__file__).with_name("verto"), ["verto", *sys.argv[1:]])


if __name__ == "__main__":
    main()
