"""Defines the settings, and loads them."""

from e2eval.settings.loading import PRESETS, PROJECT_SETTINGS, load_settings, read_config
from e2eval.settings.model import URL, Settings

__all__ = ["PRESETS", "PROJECT_SETTINGS", "URL", "Settings", "load_settings", "read_config"]
