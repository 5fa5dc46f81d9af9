"""A web back end that searches a menu with its own signed model, within each user's permissions.

riido-train keygen -o team.key
riido-train encoder searches.csv --budget 32768 --key team.key -o menu.riido
gunicorn app:application --workers 4 --preload
curl -H "Authorization: Bearer demo-admin" "127.0.0.1:8000/?q=add+a+teammate"
"""

import json
from collections.abc import Iterable
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIEnvironment

import runtime

PERSONAL_PAGES = ["Profile", "Notifications", "Security"]
ADMIN_PAGES = ["Members", "Billing", "Export data"]
# These two tokens stand in for your own sign-in.
PAGES_BY_TOKEN = {"demo-guest": PERSONAL_PAGES, "demo-admin": PERSONAL_PAGES + ADMIN_PAGES}

# With --preload this runs once, before the workers fork. An altered model stops the server here.
menu = runtime.LabelIndex(PERSONAL_PAGES + ADMIN_PAGES, runtime.load("menu.riido", public_key="team.pub"))


def application(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
    pages = PAGES_BY_TOKEN.get(request.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer "))
    if pages is None:  # Never pass this on: allow=None means everything.
        respond("401 Unauthorized", [("WWW-Authenticate", "Bearer")])
        return []
    query = parse_qs(request.get("QUERY_STRING", "")).get("q", [""])[0]
    respond("200 OK", [("Content-Type", "application/json")])
    return [json.dumps([hit._asdict() for hit in menu.search(query, allow=pages)]).encode()]
