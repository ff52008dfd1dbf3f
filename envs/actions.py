"""An action space that knows the settings of its environment."""

from typing import Any

from gymnasium import spaces


class Actions(spaces.Discrete):
    """Wrappers hand an action space on and a model is saved with it, so the model knows what it learnt with.

    Attributes:
        settings: Of the environment, such as its `frame_skip`.
        later_settings: Those that differed in another environment, in which the model may have learnt on.
    """

    def __init__(self, count: int, settings: dict[str, Any], later_settings: dict[str, Any] | None = None) -> None:
        super().__init__(count)
        self.settings, self.later_settings = settings, later_settings or {}

    def __eq__(self, other: object) -> bool:
        """As for any Discrete, but it notes the other's settings.

        A Stable-Baselines3 model keeps its first space when it is given another environment. It only compares the two,
        so nothing else could bring the change into its file.
        """
        if (equal := super().__eq__(other)) and isinstance(other, Actions):
            self.later_settings |= {name: it for name, it in other.settings.items() if it != self.settings.get(name)}
        return equal
