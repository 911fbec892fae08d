"""Runs pip so that it cannot start a process, or write outside the working folder.

--only-binary is not enough: pip still builds a dependency that a wheel names by its address.
"""
import os
import runpy
import sys

if sys.version_info < (3, 8):
    sys.exit("ERROR: python3 is older than 3.8")

FOLDER = os.path.join(os.path.realpath(os.getcwd()), "")
STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
# The number of paths with which each event's arguments begin.
CHANGES = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.chmod": 1, "os.truncate": 1, "os.rename": 2, "os.link": 2, "os.symlink": 2}


def check(path):
    if not isinstance(path, int):
        real = os.path.realpath(os.fsdecode(path))
        if real != os.devnull and not os.path.join(real, "").startswith(FOLDER):
            raise PermissionError("msp-verify will not let pip write to " + real)


def guard(event, args):
    if event in STARTS:
        # pip gets over an OSError where it only asks a program for its version.
        raise OSError("msp-verify forbids starting a process")
    if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
        check(args[0])
    for path in args[:CHANGES.get(event, 0)]:
        check(path)


sys.addaudithook(guard)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
