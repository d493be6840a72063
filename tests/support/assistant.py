"""The official client of the Model Context Protocol, for tests that are not asynchronous."""

import contextlib
from dataclasses import dataclass

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


@dataclass
class Reply:
    text: str

    @property
    def headline(self):
        return self.text.split("\n")[0]

    @property
    def notes(self):
        return self.text.partition("\n\n")[0].partition("\n")[2]

    @property
    def rows(self):
        header, *lines = self.text.partition("\n\n")[2].split("\n")
        return [dict(zip(header.split("\t"), line.split("\t"), strict=False)) for line in lines]

    def column(self, name):
        return [row[name] for row in self.rows]


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def _text(self, tool, arguments, is_error):
        result = self.start(tool, **arguments).result(120)
        [content] = result.content
        assert result.is_error == is_error, content.text
        return content.text

    def call(self, tool, **arguments):
        return Reply(self._text(tool, arguments, False))

    def refusal(self, tool, **arguments):
        return self._text(tool, arguments, True)


@contextlib.contextmanager
def connected(server, mode="auto"):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, mode=mode)) as client:
        yield Assistant(portal, client)


def over_stdio(program, *arguments, mode="auto"):
    command, *rest = program.command("mcp", *arguments)
    return connected(StdioServerParameters(command=command, args=rest), mode)


@contextlib.contextmanager
def over_http(program, *arguments, mode="auto"):
    with program.serve(*arguments) as server, connected(server.url + "/mcp", mode) as assistant:
        yield assistant
