"""Sizes the warm browser's window. Sizes are those of a window with a toolbar, which the headless shell lacks."""

from typing import NamedTuple

from ...browser.devtools import DevTools, Message
from .tab import Tab


class Size(NamedTuple):
    width: int
    height: int


class Window:
    def __init__(self, size: Size, screen: Size, missing_toolbar: int) -> None:
        self.size = size
        self.screen = screen
        self.is_hidden = False
        """A hidden window's pages are not drawn."""
        self._missing_toolbar = missing_toolbar

    @property
    def bounds(self) -> dict[str, int]:
        """Returns the size that gives a page the room it would have in Chrome."""
        return {"width": self.size.width, "height": max(1, self.size.height - self._missing_toolbar)}

    @property
    def rectangle(self) -> Message:
        """Returns what WebDriver says of the window."""
        return {"x": 0, "y": 0, "width": self.size.width, "height": self.size.height}

    def apply(self, devtools: DevTools, target: str, tab: Tab) -> None:
        """Gives that tab's window this size, and hides or shows it. Its page learns of a size only as it is drawn."""
        window = devtools.call("Browser.getWindowForTarget", targetId=target)

        def change(**bounds: object) -> None:
            devtools.call("Browser.setWindowBounds", windowId=window["windowId"], bounds=bounds)

        is_hidden = window["bounds"]["windowState"] == "minimized"
        has_its_size = self.bounds.items() <= window["bounds"].items()
        if is_hidden and not (self.is_hidden and has_its_size):
            is_hidden = False
            change(windowState="normal")
            tab.wait_two_frames()
            tab.ask("Input.dispatchMouseEvent", type="mouseMoved", **tab.mouse)  # Chrome has moved it to the corner
        if not has_its_size:
            change(**self.bounds)
            tab.wait_two_frames()
        if self.is_hidden and not is_hidden:
            change(windowState="minimized")
            tab.ask("Page.bringToFront")  # it gives the page its focus back, and leaves it hidden

    def for_chromedriver(self, params: Message) -> Message:
        if not params.get("height"):
            return params
        return params | {"height": max(1, int(params["height"]) - self._missing_toolbar)}

    def from_chromedriver(self, rectangle: Message) -> Message:
        return rectangle | {"height": rectangle["height"] + self._missing_toolbar}
