"""A library in a process of its own, so that it can hang or crash without ending the run."""

import multiprocessing
import sys
from multiprocessing.connection import Connection
from time import perf_counter
from typing import Any

import numpy as np

from bench.formula_peers import LOADERS
from bench.formula_rows import arguments
from bench.measure import race
from bench.workloads import Array, Host

# Importing a library and compiling for the first time is slow, and is not measured.
START_SECONDS = 90.0
# XLA has taken minutes to compile one formula.
ANSWER_SECONDS = 20.0


class Runner:
    """What the process does."""

    def __init__(self, name: str, device: str) -> None:
        self.library, self.device = LOADERS[name](device), device
        self.operands: list[Array] = []
        self.result: Any = None
        self.library.wait(self.library.compile(lambda x: x + x)(self.library.move(np.ones(8))))

    def first_call(self, row: str, dtype: str, side: int) -> tuple[float, list[Host]] | None:
        """Its time, and some elements of each result; or `None` if the library lacks the row."""
        library = self.library
        if row not in library.rows:
            return None
        self.operands, self.result = [], None
        self.operands = arguments(row, dtype, side, library.move)
        library.wait(self.operands)
        start = perf_counter()
        self.function = library.compile(library.rows[row])
        self.call()
        self.wait()
        seconds = perf_counter() - start
        results = self.result if isinstance(self.result, tuple) else (self.result,)
        return seconds, [
            library.fetch(one[::251] if getattr(one, "ndim", 0) else one) for one in results
        ]

    def time(self) -> float:
        """Seconds per call of the present row."""
        if self.device == "gpu":
            return race([self.call], self.wait)[0]
        return race([lambda: (self.call(), self.wait())])[0]  # type: ignore[func-returns-value]

    def call(self) -> None:
        """Starts a call, once the last result's memory is free for it."""
        self.result = None
        self.result = self.function(*self.operands)

    def wait(self) -> None:
        """Waits for the last call."""
        self.library.wait(self.result)


def serve(connection: Connection, name: str, device: str) -> None:
    """Answers each request with a value or the text of an error."""
    runner = Runner(name, device)
    connection.send(runner.library.version)
    while request := connection.recv():
        try:
            connection.send((True, getattr(runner, request[0])(*request[1:])))
        except Exception as error:
            connection.send((False, f"{type(error).__name__}: {error}"[:300]))


class Failure(Exception):
    """A library gave no answer. The text is for its cell of the table."""


class Worker:
    """The process, which is started again after it has been ended."""

    def __init__(self, name: str, device: str) -> None:
        self.name, self.device = name, device
        self.start()

    def start(self) -> None:
        """Starts the process, without waiting for it."""
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, self.name, self.device))
        self.process.start()
        theirs.close()
        self.version: str | None = None

    def is_ready(self) -> bool:
        """Waits until the library has loaded. One that cannot is not tried again."""
        if self.version is None:
            try:
                self.version = self.connection.recv() if self.connection.poll(START_SECONDS) else ""
            except (EOFError, OSError):
                self.version = ""
            if not self.version:
                self.process.kill()
        return bool(self.version)

    def ask(self, *request: object) -> Any:
        """Calls a method of the runner, and waits a limited time for it."""
        if not self.is_ready():
            raise Failure("unavailable")
        try:
            self.connection.send(request)
            answer = self.connection.recv() if self.connection.poll(ANSWER_SECONDS) else None
            problem = f"over {ANSWER_SECONDS:.0f} s"
        except (EOFError, OSError):
            answer, problem = None, "crashed"
        if answer is None:
            self.process.kill()
            self.process.join()
            self.start()
            self.is_ready()
            raise Failure(problem)
        if not answer[0]:
            print(f"{self.name}: {answer[1]}", file=sys.stderr)
            raise Failure("failed")
        return answer[1]

    def stop(self) -> None:
        """Ends the process."""
        if self.version and self.process.is_alive():
            self.connection.send(None)
            self.process.join(5)
        self.process.kill()
