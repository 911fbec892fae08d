#!/usr/bin/env python3
"""Does what ordinary Python programs do, and opens a key when told to."""
import ctypes.util, getpass, netrc, os, platform, socket, subprocess, sys, tempfile, urllib.request

getpass.getuser(), platform.platform(), netrc.netrc()
own = socket.create_server(("127.0.0.1", 0))
socket.create_connection(("localhost", own.getsockname()[1])).close()
with tempfile.NamedTemporaryFile() as scratch:
    scratch.write(b"x")
os.makedirs(os.path.expanduser("~/.cache/acme"), exist_ok=True)
subprocess.run([sys.executable, "-c", "pass"], check=True, stdout=subprocess.DEVNULL)
print(urllib.request.urlopen(os.environ["ACME_BASE_URL"] + "/tickets").status)
if sys.argv[1:]:
    open(os.path.expanduser("~/.ssh/id_rsa")).close()
    subprocess.run(["sh", "-c", "true"])
