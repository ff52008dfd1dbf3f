"""Build hook: an editable install links each top-level folder into the package."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LinkFolders(BuildHookInterface):
    def initialize(self, version, build_data):
        if version != "editable":
            return
        for folder in self.build_config.target_config["only-include"]:
            link = Path(self.root, "src", "playbench", folder)
            if "/" not in folder and not link.is_symlink():
                link.symlink_to(Path("..", "..", folder), target_is_directory=True)
