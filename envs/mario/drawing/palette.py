"""The colours of all the art, by the character that stands for each in art/*.txt."""

import pygame

COLOURS = {
    ".": "#ff00ff",  # transparent; it must come first
    "k": "#2b2d42",  # ink
    "w": "#fffdf7",  # white
    # Ramps, each from light to dark.
    "s": "#c5ccda",
    "S": "#8f99b0",
    "z": "#535b75",  # steel
    "e": "#c9a177",
    "E": "#a87e58",
    "d": "#6f4e37",  # soil
    "n": "#f5e6c4",
    "N": "#dcc08c",
    "m": "#a98758",  # pale wood
    "h": "#f0b592",
    "f": "#d98c66",
    "H": "#8c4f3f",  # clay
    "l": "#b4dd78",
    "g": "#68b356",
    "G": "#35744a",  # green
    "t": "#7ccbc0",
    "T": "#489f9e",
    "q": "#2f7079",  # teal
    "c": "#b5ecf5",
    "b": "#4a90e2",
    "B": "#2f56a8",  # blue
    "v": "#cfaaf0",
    "u": "#9668cc",
    "U": "#5d3f94",  # violet
    "i": "#fbd9d6",
    "p": "#ff9d94",
    "r": "#e04a4a",
    "R": "#992c3f",  # red
    "y": "#ffe899",
    "Y": "#f8c040",
    "o": "#f28435",
    "O": "#b06420",  # gold
    # What lies behind the action is pale and has no outline, so that nobody takes it for terrain.
    "1": "#e6f2fa",  # sky
    "2": "#f7fbfe",  # cloud
    "3": "#dcebf5",  # far hills
    "4": "#d2e5ef",  # near hills
    "7": "#ebe6d9",  # backdrop
    "8": "#d9cfb8",  # its lattice
}
PALETTE = [pygame.Color(colour) for colour in COLOURS.values()]
INDEX = {character: index for index, character in enumerate(COLOURS)}

TRANSPARENT, INK, WHITE, STEEL, GOLD = (INDEX[character] for character in ".kwsy")
SKY, CLOUD, FAR_HILLS, NEAR_HILLS = (INDEX[character] for character in "1234")
