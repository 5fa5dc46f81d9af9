"""A web back end whose workers search a table of pages as it changes, within each user's permissions.

riido-train keygen -o team.key
riido-train encoder searches.csv --budget 32768 --key team.key -o menu.riido
gunicorn app:application --workers 4 --preload
curl -H "Authorization: Bearer demo-admin" "127.0.0.1:8000/?q=add+a+teammate"
sqlite3 pages.db "INSERT INTO pages VALUES ('Audit log', 'admin')"
curl -H "Authorization: Bearer demo-admin" "127.0.0.1:8000/?q=audit"
"""

import json
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIEnvironment

import runtime

# These two tokens stand in for your own sign-in.
ROLES_BY_TOKEN = {"demo-guest": ["everyone"], "demo-admin": ["everyone", "admin"]}
# Triggers note each label that changes, whoever changes it.
SCHEMA = """
CREATE TABLE pages (label TEXT PRIMARY KEY, role TEXT NOT NULL);
CREATE TABLE changes (number INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT);
CREATE TRIGGER added AFTER INSERT ON pages BEGIN INSERT INTO changes (label) VALUES (new.label); END;
CREATE TRIGGER removed AFTER DELETE ON pages BEGIN INSERT INTO changes (label) VALUES (old.label); END;
CREATE TRIGGER edited AFTER UPDATE ON pages BEGIN
    INSERT INTO changes (label) VALUES (old.label), (new.label);
END;
INSERT INTO pages VALUES ('Profile', 'everyone'), ('Notifications', 'everyone'), ('Security', 'everyone'),
    ('Members', 'admin'), ('Billing', 'admin'), ('Export data', 'admin');
"""
CHANGES = "SELECT number, label, role FROM changes LEFT JOIN pages USING (label) WHERE number > ? ORDER BY 1"


class Menu:
    """Each worker has its own index, and brings it up to date before each search."""

    def __init__(self) -> None:
        # An altered model stops the server here.
        self.index = runtime.LabelIndex([], runtime.load("menu.riido", public_key="team.pub"))
        self.last_change, self.lock = 0, threading.Lock()
        with closing(sqlite3.connect("pages.db")) as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(SCHEMA)
        self.catch_up()

    def catch_up(self) -> None:
        with self.lock, closing(sqlite3.connect("pages.db")) as database:
            for number, label, role in database.execute(CHANGES, [self.last_change]):
                if role is not None:
                    self.index.add({"label": label, "fields": {"role": role}})
                elif label in self.index:
                    self.index.remove(label)
                self.last_change = number


menu = Menu()  # With --preload this runs once, before the workers fork.


def application(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
    roles = ROLES_BY_TOKEN.get(request.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer "))
    if roles is None:
        respond("401 Unauthorized", [("WWW-Authenticate", "Bearer")])
        return []
    menu.catch_up()
    query = parse_qs(request.get("QUERY_STRING", "")).get("q", [""])[0]
    respond("200 OK", [("Content-Type", "application/json")])
    return [json.dumps([hit._asdict() for hit in menu.index.search(query, where={"role": roles})]).encode()]
