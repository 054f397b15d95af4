"""Installs the kernel of the binary $GRIDLAB in an empty home, and drives it as a client does."""

import atexit
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from jupyter_client.manager import KernelManager

GRIDLAB = os.path.abspath(os.environ["GRIDLAB"])
ROOT = Path(__file__).resolve().parents[3]
TIMEOUT = 60
# `.ci/emulated` runs a binary for Windows under Wine, and gives it the home as %APPDATA%.
IS_WINDOWS = os.environ.get("GRIDLAB_TEST_SYSTEM") == "windows"

_home = tempfile.TemporaryDirectory()
atexit.register(_home.cleanup)
HOME = Path(_home.name)
for name in [name for name in os.environ if name.startswith(("JUPYTER_", "XDG_"))]:
    del os.environ[name]
os.environ["HOME"] = str(HOME)
subprocess.run([GRIDLAB, "--install-kernel"], check=True, stdout=subprocess.DEVNULL)


def specification(data_folder):
    """What --install-kernel wrote, with the program's path as this system spells it."""
    written = json.loads((data_folder / "kernels/gridlab/kernel.json").read_text())
    if IS_WINDOWS:
        written["argv"][0] = written["argv"][0].removeprefix("Z:").replace("\\", "/")
    return written


if IS_WINDOWS:
    os.environ["JUPYTER_PATH"] = str(HOME / "jupyter")
    (HOME / "jupyter/kernels/gridlab/kernel.json").write_text(json.dumps(specification(HOME / "jupyter")))


class Cell:
    """The reply to a cell, and the messages that it caused."""

    def __init__(self, reply, messages):
        self.reply = reply
        self.outputs = [
            (message["msg_type"], message["content"])
            for message in messages
            if message["msg_type"] not in ("status", "execute_input")
        ]

    def of(self, *kinds):
        return [content for kind, content in self.outputs if kind in kinds]

    def stream(self, name="stdout"):
        return "".join(content["text"] for content in self.of("stream") if content["name"] == name)

    @property
    def data(self):
        """What was displayed last."""
        return self.of("execute_result", "display_data", "update_display_data")[-1]["data"]

    @property
    def text(self):
        return self.data["text/plain"]

    @property
    def error(self):
        return "\n".join(self.reply["traceback"])


class Kernel:
    def __init__(self, **settings):
        self.log = tempfile.NamedTemporaryFile("a+")
        self.manager = KernelManager(kernel_name="gridlab", **settings)
        self.manager.start_kernel(cwd=HOME, stderr=self.log)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(TIMEOUT)

    def close(self):
        self.client.stop_channels()
        if self.manager.has_kernel:
            self.manager.shutdown_kernel(now=True)
        self.log.close()

    def reply(self, request):
        while True:
            message = self.client.get_shell_msg(timeout=TIMEOUT)
            if message["parent_header"]["msg_id"] == request:
                return message["content"]

    def until(self, request, is_last):
        """The messages that a request causes, up to the first that `is_last` accepts."""
        messages = []
        while not (messages and is_last(messages[-1])):
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"]["msg_id"] == request:
                messages.append(message)
        return messages

    def finish(self, request):
        messages = self.until(request, lambda message: message["content"].get("execution_state") == "idle")
        return Cell(self.reply(request), messages)

    def run(self, code, **options):
        return self.finish(self.client.execute(code, **options))

    def start(self, code, kind="stream"):
        """Starts a cell, and returns its request once it has an output of this kind."""
        request = self.client.execute(code)
        self.until(request, lambda message: message["msg_type"] == kind)
        return request


class KernelCase(unittest.TestCase):
    """Tests that share one kernel."""

    @classmethod
    def setUpClass(cls):
        cls.kernel = Kernel()
        cls.client = cls.kernel.client
        cls.addClassCleanup(cls.kernel.close)

    def ok(self, code, **options):
        cell = self.kernel.run(code, **options)
        self.assertEqual(cell.reply["status"], "ok", cell.reply)
        return cell
