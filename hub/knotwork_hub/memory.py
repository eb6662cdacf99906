"""The cap on a student's memory.

Linux refuses any one process more than the cap, and the hub watches their sum. Unlike a control
group, this needs nothing from systemd, and also counts what a student starts through SSH or cron.
"""

import os
import pwd
import resource
import signal
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from logging import Logger
from pathlib import Path

EVERY_MS = 500

# Memory that Linux can't take back. The first sum counts a shared page once for each process that
# has it; the second divides it among them, and is far slower to read.
_AT_MOST = "RssAnon", "RssShmem", "VmSwap"
_SHARE = "Pss_Anon", "Pss_Shmem", "SwapPss"


def limit_this_process(limit: int) -> None:
    """For good, and for each process that it starts. Python then raises MemoryError."""
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def enforce(uids: Collection[int], limit: int, log: Logger) -> None:
    """End each account's largest processes, until the rest fit in `limit` bytes."""
    accounts = defaultdict[int, dict[int, int]](dict)
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        status = _read(pid, "status")
        if (uid := status.get("Uid", -1)) in uids:
            accounts[uid][pid] = _bytes(status, _AT_MOST)
    for uid, sizes in accounts.items():
        if sum(sizes.values()) <= limit:
            continue
        for pid in sizes:
            # Root in a container may not read this file.
            if shares := _read(pid, "smaps_rollup"):
                sizes[pid] = _bytes(shares, _SHARE)
            else:
                sizes[pid] = _bytes(_read(pid, "status"), _AT_MOST)
        while (total := sum(sizes.values())) > limit:
            largest = max(sizes, key=sizes.__getitem__)
            del sizes[largest]
            with suppress(ProcessLookupError):
                os.kill(largest, signal.SIGKILL)
            said = "%s held %d MB of memory, over the cap of %d MB. Ended process %d."
            log.warning(said, pwd.getpwuid(uid).pw_name, total >> 20, limit >> 20, largest)


def _read(pid: int, name: str) -> dict[str, int]:
    """The first number on each line of one of a process's files; none, if it has ended."""
    try:
        lines = Path(f"/proc/{pid}/{name}").read_bytes().split(b"\n")
    except OSError:
        return {}
    return {
        words[0].decode(errors="replace").removesuffix(":"): int(words[1])
        for words in map(bytes.split, lines)
        if len(words) > 1 and words[1].isdigit()
    }


def _bytes(numbers: dict[str, int], names: tuple[str, ...]) -> int:
    return 1024 * sum(numbers.get(name, 0) for name in names)
