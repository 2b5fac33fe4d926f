"""Every colour, for the plots and (as CSS variables) for the page. Hues follow Okabe and Ito's palette."""

FONT = '-apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'
THEMES = {
    "light": {
        "page": "#f3f5f8",
        "surface": "#ffffff",
        "border": "#dfe3ea",
        "grid": "#eef0f4",
        "ink": "#1c2430",
        "muted": "#5b6676",
        "guide": "#a3adba",
        "point": "#1f6db3",
        "smooth": "#b8458c",
        "selected": "#f5a31a",
        "alert": "#b23c00",
    },
    "dark": {
        "page": "#12161c",
        "surface": "#1b212a",
        "border": "#303946",
        "grid": "#252c37",
        "ink": "#e6eaf0",
        "muted": "#9ba7b7",
        "guide": "#5f6b7c",
        "point": "#62aeee",
        "smooth": "#e88ac3",
        "selected": "#ffb63d",
        "alert": "#ff9466",
    },
}
GROUPS = ["#2b7fc4", "#d55e00", "#009e73", "#b565a7", "#56b4e9", "#a08c00", "#8c6248"]
ORDERED = ["#7a4fb0", "#3f6fb5", "#1f968b", "#56b556", "#b3b800"]
SYMBOLS = {
    "circle": "●",
    "square": "■",
    "triangle-up": "▲",
    "diamond": "◆",
    "triangle-down": "▼",
    "cross": "✚",
    "star": "★",
    "hexagon": "⬢",
}


def group_colours(count: int, ordered: bool) -> list[str]:
    """One colour for each group, then grey for the rest."""
    return [*(ORDERED if ordered else GROUPS)[:count], THEMES["light"]["guide"]]


def css_variables() -> str:
    def block(theme: str) -> str:
        return "".join(f"--{name}:{colour};" for name, colour in THEMES[theme].items())

    return f":root{{--font:{FONT};{block('light')}}}:root[data-mantine-color-scheme=dark]{{{block('dark')}}}"
