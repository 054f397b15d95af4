"""The kernel as a process: where it listens, whom it obeys, and how it starts and ends."""

import json
import os
import signal
import socket
import subprocess
import sys
import unittest
from pathlib import Path

import zmq
from jupyter_client.session import Session
from support import GRIDLAB, HOME, IS_WINDOWS, TIMEOUT, Kernel, specification

PORTS = ["shell_port", "control_port", "stdin_port", "iopub_port", "hb_port"]


def listening(kernel):
    """The TCP addresses on which the kernel's process listens, as Linux writes them."""
    process = Path(f"/proc/{kernel.manager.provisioner.pid}")
    own = {os.readlink(descriptor) for descriptor in (process / "fd").iterdir()}
    rows = [row.split() for table in (process / "net").glob("tcp*") for row in table.read_text().splitlines()[1:]]
    if IS_WINDOWS:
        # Wine's server holds the sockets of all its programs, so the kernel's are known only by their ports.
        ports = {f"{getattr(kernel.manager, name):04X}" for name in PORTS}
        return {row[1] for row in rows if row[3] == "0A" and row[1][-4:] in ports}
    return {row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own}


class Process(unittest.TestCase):
    def start(self, **settings):
        kernel = Kernel(**settings)
        self.addCleanup(kernel.close)
        return kernel

    def connect(self, kind, port):
        peer = zmq.Context.instance().socket(kind)
        self.addCleanup(peer.close, 0)
        peer.rcvtimeo = 1000 * TIMEOUT
        peer.connect(f"tcp://127.0.0.1:{port}")
        return peer

    def test_it_listens_only_where_the_file_says(self):
        kernel = self.start(ip="127.0.0.1")
        self.assertEqual(listening(kernel), {f"0100007F:{getattr(kernel.manager, name):04X}" for name in PORTS})

    @unittest.skipIf(IS_WINDOWS, "the kernel has no Unix sockets on Windows")
    def test_with_unix_sockets_it_opens_no_port(self):
        kernel = self.start(transport="ipc", ip=str(HOME / "socket"))
        self.assertEqual((kernel.run("1 + 1").text, listening(kernel)), ("2", set()))

    def test_a_message_with_a_bad_signature_is_dropped(self):
        kernel = self.start()
        right, wrong = Session(key=kernel.manager.session.key), [Session(key=b"wrong"), Session(key=b"")]
        for port, kind, content in [
            (kernel.manager.shell_port, "execute_request", {"code": "forged = true"}),
            (kernel.manager.control_port, "shutdown_request", {"restart": False}),
        ]:
            peer = self.connect(zmq.DEALER, port)
            for session in wrong:
                session.send(peer, kind, content)
            peer.send_multipart([b"<IDS|MSG>", b"too short"])
            # One peer's messages are taken in order, so an answer to any of those would come first.
            right.send(peer, "kernel_info_request", {})
            self.assertEqual(right.recv(peer, mode=0)[1]["msg_type"], "kernel_info_reply")
        self.assertEqual(kernel.run("forged").text, "nil")
        self.assertEqual(Path(kernel.log.name).read_text().count("dropped a message: its signature is wrong"), 4)

    def test_a_malformed_request_is_answered(self):
        kernel = self.start()
        for kind, cause in [("execute_request", "missing field `code`"), ("dance_request", "does not know")]:
            message = kernel.client.session.msg(kind, {})
            kernel.client.shell_channel.send(message)
            self.assertIn(cause, kernel.reply(message["msg_id"])["evalue"])

    def test_a_header_comes_back_whole(self):
        kernel = self.start()
        message = kernel.client.session.msg("kernel_info_request", {})
        message["header"]["unknown_field"] = 7
        kernel.client.shell_channel.send(message)
        self.assertEqual(kernel.until(message["msg_id"], bool)[0]["parent_header"], message["header"])

    def test_only_an_input_reply_answers_a_question(self):
        kernel = self.start()
        request = kernel.client.execute("io.read()", allow_stdin=True)
        kernel.client.get_stdin_msg(timeout=TIMEOUT)
        kernel.client.stdin_channel.send(kernel.client.session.msg("comm_msg", {"value": "stray"}))
        kernel.client.input("meant")
        self.assertIn("meant", kernel.finish(request).text)

    def test_messages_stay_under_the_rate_at_which_jupyter_drops_them(self):
        kernel = self.start()
        request = kernel.client.execute("warn '@on' for n = 1, 1200 do warn(tostring(n)) end")
        messages = kernel.until(request, lambda message: message["content"].get("execution_state") == "idle")
        sent = [message["header"]["date"] for message in messages if message["msg_type"] == "stream"]
        self.assertEqual(len(sent), 1200)
        self.assertLess(len(sent) / (sent[-1] - sent[0]).total_seconds(), 1000)

    def test_it_answers_while_busy_and_a_shutdown_saves_the_checkpoint(self):
        kernel = self.start()
        unit = "function(n) if n == 9 then print(n) end while n > 9 do end end"
        job = f"lab.map(100, {unit}, {{ checkpoint = 'job.ckpt' }})"
        kernel.start(f"file = io.open('unclosed', 'w') file:write 'kept' {job}")
        heart = self.connect(zmq.REQ, kernel.manager.hb_port)
        heart.send(b"ping")
        self.assertEqual(heart.recv(), b"ping")
        (HOME / "job.ckpt").unlink(missing_ok=True)
        kernel.client.shutdown(restart=True)
        self.assertEqual(kernel.client.get_control_msg(timeout=TIMEOUT)["content"], {"restart": True, "status": "ok"})
        self.assertEqual(kernel.manager.provisioner.process.wait(TIMEOUT), 0)
        self.assertTrue((HOME / "job.ckpt").exists())
        self.assertEqual((HOME / "unclosed").read_text(), "kept")

    def test_a_restart_runs_init_lua_and_the_first_cell_shows_its_error(self):
        kernel = self.start()
        kernel.run("before = 1")
        settings = HOME / ("gridlab/config" if IS_WINDOWS else ".config/gridlab") / "init.lua"
        settings.parent.mkdir(parents=True)
        settings.write_text("local mine = 7\nerror 'in my settings'")
        self.addCleanup(settings.unlink)
        kernel.manager.restart_kernel()
        kernel.client.wait_for_ready(TIMEOUT)
        cell = kernel.run("before, mine")
        self.assertEqual(cell.text, "nil\t7")
        self.assertIn("init.lua:2: in my settings", cell.stream("stderr"))

    @unittest.skipIf(IS_WINDOWS, "only on Unix does the kernel watch its launcher")
    def test_it_ends_when_jupyter_is_killed(self):
        launch = ("import os; from jupyter_client.manager import start_new_kernel;"
                  "manager, client = start_new_kernel(kernel_name='gridlab');"
                  f"print(manager.provisioner.pid, flush=True); os.kill(os.getpid(), {signal.SIGKILL:d})")
        # The kernel holds the launcher's standard error open for as long as it lives.
        done = subprocess.run([sys.executable, "-c", launch], capture_output=True, timeout=TIMEOUT,
                              env={**os.environ, "TMPDIR": str(HOME)})
        self.assertTrue(done.stdout.strip().isdigit(), done.stderr)

    def test_a_bad_connection_file_is_refused(self):
        def refusal(path):
            done = subprocess.run([GRIDLAB, "--kernel", path], cwd=HOME, capture_output=True, timeout=TIMEOUT)
            self.assertEqual(done.returncode, 1)
            return done.stderr.decode()

        self.assertIn("gridlab: missing.json: ", refusal("missing.json"))
        (HOME / "bad.json").write_text('{\n"ip": }')
        self.assertIn("bad.json:2:7: this is not a Jupyter connection file", refusal("bad.json"))
        taken = [self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in PORTS]
        fields = dict(zip(PORTS, taken), ip="127.0.0.1", transport="tcp", key="k", signature_scheme="hmac-sha256")
        (HOME / "taken.json").write_text(json.dumps(fields))
        self.assertIn(f"shell_port: cannot listen on 127.0.0.1:{taken[0]}", refusal("taken.json"))

    def test_installing_keeps_flags_and_obeys_jupyter_data_dir(self):
        subprocess.run([GRIDLAB, "--timeout", "1h", "--install-kernel"], check=True, stdout=subprocess.DEVNULL,
                       env={**os.environ, "JUPYTER_DATA_DIR": str(HOME / "else where")})
        written = specification(HOME / "else where")
        program = os.path.realpath(GRIDLAB)
        self.assertEqual(written["argv"], [program, "--kernel", "{connection_file}", "--timeout", "1h"])
