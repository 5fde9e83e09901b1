"""Sets up one serving process."""

import gc
import os
import sys
import time
from multiprocessing import parent_process
from threading import Thread

from starlette.applications import Starlette

from cct.index.memory import return_free_memory
from cct.operations.service import Service
from cct.server.app import create_app
from cct.server.options import ServerOptions
from cct.settings import Settings
from cct.soap.gate import Gate

# A search gives up the interpreter lock in every numpy call, and beside a busy thread waits this long to
# have it back each time. Python's default is 5 ms.
SWITCH_SECONDS = 0.0002
TRIM_SECONDS = 3


def start_worker(settings: Settings, options: ServerOptions) -> Starlette:
    Thread(target=_die_with_parent, name="cct-orphan-watch", daemon=True).start()
    Thread(target=_keep_trim, name="cct-trim", daemon=True).start()
    sys.setswitchinterval(SWITCH_SECONDS)
    # Imported modules never become garbage, and a full collection that walks them stalls every call. The
    # service starts afterwards, as its first snapshot must not be frozen with them.
    gc.freeze()
    gate = Gate(Service(settings, background=True), options.anonymous_read, options.public_url)
    return create_app(gate, options)


def _die_with_parent() -> None:
    """A worker that outlived a killed server would keep the port, and go on answering."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _keep_trim() -> None:
    while True:
        time.sleep(TRIM_SECONDS)
        return_free_memory()
