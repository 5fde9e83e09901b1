"""glibc keeps what a large query or a released scope has freed, which in time doubles a process's size."""

import ctypes
import platform


def return_free_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
