"""Loaded into the LiteLLM proxy, in place of its database.

LiteLLM reaches PostgreSQL through Prisma, whose engines no package registry has. Here its own code
still makes each row, and checks and answers each request to /spend/logs. Only the table is ours.
"""

# The linters run without LiteLLM installed.
# mypy: disable-error-code="import-not-found"

import functools
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from fastapi.routing import APIRoute
from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy import proxy_server
from litellm.proxy.spend_tracking.spend_management_endpoints import view_spend_logs
from litellm.proxy.spend_tracking.spend_tracking_utils import get_logging_payload

Row = dict[str, Any]


def matches(row: Row, where: Row) -> bool:
    return all(
        any(matches(row, choice) for choice in wanted) if key == "OR" else row.get(key) == wanted
        for key, wanted in where.items()
    )


class SpendTable(CustomLogger):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []

    async def async_log_success_event(
        self, kwargs: Row, response_obj: Any, start_time: Any, end_time: Any
    ) -> None:
        row = get_logging_payload(kwargs, response_obj, start_time, end_time)
        self.rows.append({**row, "spend": kwargs["standard_logging_object"]["response_cost"]})

    async def find_many(self, where: Row, order: Row, take: int) -> list[Row]:
        return [row for row in reversed(self.rows) if matches(row, where)][:take]


table = SpendTable()


@functools.wraps(view_spend_logs)
async def view_table(**query: Any) -> Any:
    client = SimpleNamespace(db=SimpleNamespace(litellm_spendlogs=table))
    with patch.object(proxy_server, "prisma_client", client):
        return await view_spend_logs(**query)


proxy_server.app.router.routes.insert(0, APIRoute("/spend/logs", view_table))
