"""The page on which the player finds, installs, updates and removes mods."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any, Final, cast

from modhost import Host, ModError
from modhost import widgets as w
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.overlay.requests import Requests
from modhost.pygame.overlay.words import AnyHost, words_of
from modhost.pygame.panels.view import PanelView

_WIDTH, _LIST_HEIGHT = 560, 380
_TEXT_LENGTH: Final = 2000


class StorePage:
    """A search of the indexes. Each change shows its plan, and waits for a yes."""

    def __init__(
        self, host: AnyHost, painter: Painter, requests: Requests, close: Callable[[], object]
    ) -> None:
        self.view: Final = PanelView(painter, self._use, close, lambda error: None)
        self._host, self._store, self._requests = host, host.store, requests
        self._t = words_of(host)
        self._words = self._problem = ""
        self._found: list[Any] = []
        self._question: tuple[list[str], Callable[[], Awaitable[object]]] | None = None
        self._is_busy = False
        self._tree: w.Widget = w.Column([])
        self._built_for: object = None

    def open(self) -> None:
        self._search(self._words)

    def show(self, room: tuple[int, int]) -> None:
        states = [(each.id, each.state) for each in self._host.mods.values()]
        state = (
            self._found,
            self._question,
            self._problem,
            self._is_busy,
            self._store.progress,
            states,
            room,
        )
        if state != self._built_for:
            self._built_for = state
            rows = self._question_rows() if self._question else self._list_rows(room[1])
            self._tree = w.Column([*rows, *self._status_rows()], width=_WIDTH)
            for control in self._tree.walk():
                if isinstance(control, w.Control):
                    control.name, control.enabled = control.id, not self._is_busy
        self.view.show(self._tree, self._t("store-title"), room)

    def press(self, key: int, modifiers: int) -> None:
        self.view.press(key, modifiers)

    def _list_rows(self, height: int) -> Iterator[w.Widget]:
        store, t = self._store, self._t
        update_all = partial(self._plan, store.plan_update)
        search = w.InputWidget(self._words, self._search, hint=t("store-search"), id="search")
        yield w.Row([search, w.Button(t("store-update-all"), update_all, id="update")])
        if missing := store.missing:
            text = w.Text(
                t("store-missing", ids=", ".join(missing)[:300]), colour="yellow", style="small"
            )
            fetch = partial(self._plan, store.plan_missing)
            yield w.Row([text, w.Button(t("store-fetch"), fetch, id="fetch")])
        if self._found:
            room = max(60, min(_LIST_HEIGHT, height - 200))
            yield w.Scroll([self._row(each) for each in self._found], height=room)
        elif not (self._is_busy or self._problem):
            yield w.Text(t("store-none"), colour="grey")

    def _row(self, listing: Any) -> w.Widget:
        store, t, id = self._store, self._t, listing.id
        record = self._host.mods.get(id)
        actions: dict[str, Callable[[], object]] = {}
        if listing.installed is None:
            if not listing.problem:
                actions["install"] = partial(self._plan, store.plan_install, id)
        else:
            is_held_back = record and record.state == ("failed" if record.sandboxed else "waiting")
            if record and is_held_back and record.language == "python":
                actions["trust"] = partial(self._ask_for_trust, id)
            if listing.is_outdated:
                actions["update"] = partial(self._plan, store.plan_update, id)
            actions["remove"] = partial(self._plan, store.plan_remove, id)
        is_sandboxed = record.sandboxed if record and listing.installed else listing.is_sandboxed
        kind = t("kind-sandboxed" if is_sandboxed else "kind-python")
        rights = f"  ·  {kind}" * (listing.language == "python")
        about = [w.Text(f"{id} {listing.version[:40]}{rights}", style="bold")]
        if listing.description:
            about.append(w.Text(listing.description, style="small", colour="grey"))
        if listing.problem:
            about.append(w.Text(listing.problem, style="small", colour="yellow"))
        buttons = [
            w.Button(t(f"store-{name}"), do, id=f"{name} {id}", width=84)
            for name, do in actions.items()
        ]
        return w.Row([w.Column(about, gap=0), *buttons], background="raised")

    def _question_rows(self) -> Iterator[w.Widget]:
        assert self._question is not None
        lines, go_ahead = self._question
        yield w.Scroll([w.Text(line) for line in lines[:1000]], height=_LIST_HEIGHT)
        yes = w.Button(
            self._t("store-yes"), partial(self._confirm, go_ahead), id="yes", colour="green"
        )
        yield w.Row([w.Text(""), yes, w.Button(self._t("store-no"), self._dismiss, id="no")])

    def _status_rows(self) -> Iterator[w.Widget]:
        if self._is_busy:
            done, size = self._store.progress or (0, 1)
            yield w.Bar(done, size, text=self._t("store-working"), colour="blue")
        if self._problem:
            yield w.Text(self._problem[:_TEXT_LENGTH], colour="red", style="small")

    def _use(self, control: Any, value: Any) -> None:
        control.fn(*([] if value is None else [value]))

    def _search(self, words: str) -> None:
        self._words = words[:200]
        self._run(self._refresh)

    async def _refresh(self) -> None:
        self._found, _ = await self._store.search(self._words)

    def _plan(self, make: Callable[..., Awaitable[Any]], *ids: str) -> None:
        async def ask() -> None:
            if not (plan := await make(*ids)):
                raise ModError("\n".join([*plan.lines(), self._t("store-nothing")]))
            self._question = plan.lines(), partial(self._store.apply, plan)
            self.view.state.focused = "yes"

        self._run(ask)

    def _ask_for_trust(self, id: str) -> None:
        trust = partial(Host.trust, cast(Host[Any], self._host), id)
        self._question = [self._t("store-trust.question", id=id)], trust

    def _confirm(self, go_ahead: Callable[[], Awaitable[object]]) -> None:
        async def change() -> None:
            try:
                await go_ahead()
            finally:
                self._dismiss()
            await self._refresh()

        self._run(change)

    def _dismiss(self) -> None:
        self._question = None

    def _run(self, work: Callable[[], Awaitable[None]]) -> None:
        async def job() -> None:
            try:
                await work()
            except ModError as error:
                self._problem = str(error)
            finally:
                self._is_busy = False

        if not self._is_busy:
            self._is_busy, self._problem = True, ""
            self._requests.perform(job)
