"""Where this user's keys, caches and receipts live."""

from pathlib import Path

import platformdirs

_FOLDERS = platformdirs.PlatformDirs("riido", appauthor=False)


def config_folder() -> Path:
    return _FOLDERS.user_config_path


def cache_folder(purpose: str) -> Path:
    return _FOLDERS.user_cache_path / purpose


def state_folder(purpose: str) -> Path:
    return _FOLDERS.user_state_path / purpose
