"""What `layer.add_hook` gives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from modhost import HookController, expose

if TYPE_CHECKING:
    from modhost.world.scene.layer import MapLayer


class LayerController(HookController["MapLayer"]):
    """The controller of a hook on a layer."""

    @property
    @expose
    def layer(self) -> MapLayer:
        """The layer that the hook is on."""
        return self.target

    @expose
    def get_map_data(self) -> list[list[int]]:
        """A copy of the layer's blocks, as rows."""
        return self.target.get_map_data()
