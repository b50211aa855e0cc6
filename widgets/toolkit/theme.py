"""The light and dark themes. Orange always means negative or the first class, blue positive."""

import re
from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    card: str
    well: str  # sunken areas on a card
    line: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    warning: str
    warning_soft: str
    validation: str
    classes: tuple[str, ...]  # mostly Okabe and Ito's palette for colour-blind readers
    backdrop: float  # how strong a colour may get behind points

    @property
    def negative(self) -> str:
        return self.classes[0]

    @property
    def positive(self) -> str:
        return self.classes[1]

    def class_colour(self, number: int) -> QColor:
        if number < len(self.classes):
            return QColor(self.classes[number])
        return QColor.fromHslF(number * 0.618 % 1, 0.55, 0.55)

    def rival_colour(self, number: int) -> str:
        """The colour of one of several runs: never orange, blue or the validation curve's."""
        return _MORE_CLASSES[(0, 5, 4, 3, 2, 6, 7, 1)[number % len(_MORE_CLASSES)]]


_MORE_CLASSES = (
    "#009e73",
    "#cc79a7",
    "#c9b800",
    "#56b4e9",
    "#d55e00",
    "#8467d7",
    "#8c6d4f",
    "#8a8f98",
)

LIGHT = Theme(
    name="light",
    window="#f2f3f7",
    card="#ffffff",
    well="#f7f8fb",
    line="#dcdfe7",
    text="#1c2030",
    muted="#626a7c",
    accent="#4b4fd6",
    accent_soft="#ebebfc",
    on_accent="#ffffff",
    warning="#b42318",
    warning_soft="#fdeeec",
    validation="#c42a86",
    classes=("#e98a00", "#0877bd", *_MORE_CLASSES),
    backdrop=0.42,
)
DARK = Theme(
    name="dark",
    window="#13151b",
    card="#1d2029",
    well="#242833",
    line="#373c4b",
    text="#e8eaf1",
    muted="#9ba3b6",
    accent="#8f93ff",
    accent_soft="#30335c",
    on_accent="#13151b",
    warning="#ff8f85",
    warning_soft="#3d2527",
    validation="#f472b6",
    classes=("#ff8a2b", "#3ba1f5", *_MORE_CLASSES),  # A yellower orange would dim to mud.
    backdrop=0.54,
)
THEMES = {each.name: each for each in (LIGHT, DARK)}

_STYLE = """
QToolTip {{ background: {card}; color: {text}; border: 1px solid {line}; padding: 5px; }}
#card {{ background: {card}; border: 1px solid {line}; border-radius: 8px; }}
#bar, QMenuBar {{ background: {card}; }}
#bar {{ border-bottom: 1px solid {line}; }}
#banner {{ background: {warning_soft}; border: 1px solid {warning}; border-radius: 6px; }}
#news {{ background: {accent_soft}; border-radius: 6px; }}
#heading {{ font-size: 14px; font-weight: 600; }}
#title {{ font-size: 15px; font-weight: 600; }}
#figure {{ font-size: 19px; font-weight: 600; }}
#muted, QStatusBar QLabel {{ color: {muted}; }}
#warning {{ color: {warning}; }}
QStatusBar::item {{ border: none; }}
QMenuBar::item {{ padding: 3px 9px; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {accent_soft}; color: {text}; }}
QMenu {{ background: {card}; border: 1px solid {line}; padding: 4px; }}
QMenu::item {{ padding: 5px 22px 5px 10px; }}
QMenu::item:disabled {{ color: {disabled}; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 4px 6px; }}
QPushButton, QToolButton, QComboBox, QLineEdit {{
    background: {card}; border: 1px solid {line}; border-radius: 6px; outline: none;
}}
QPushButton {{ padding: 5px 11px; }}
QPushButton::menu-indicator, QToolButton::menu-indicator {{ image: none; width: 0; }}
QLineEdit {{ padding: 3px 5px; }}
QComboBox {{ padding: 4px 20px 4px 8px; combobox-popup: 0; }}
QComboBox QAbstractItemView::item {{ padding: 4px; }}
QComboBox::drop-down {{ border: none; width: 0; }}
QComboBox QAbstractItemView {{
    background: {card}; border: 1px solid {muted}; outline: none;
    selection-background-color: {accent_soft}; selection-color: {text};
}}
QPushButton:hover, QToolButton:hover, QComboBox:hover {{
    background: {well}; border-color: {muted};
}}
QFileDialog QToolButton {{ background: #e4e6ee; }}  /* Qt's icons for these are black. */
QPushButton:checked, QToolButton:checked {{
    background: {accent_soft}; border-color: {accent}; color: {accent};
}}
QPushButton:default {{ background: {accent}; border-color: {accent}; color: {on_accent}; }}
QPushButton:focus, QToolButton:focus, QComboBox:focus, QLineEdit:focus {{ border-color: {text}; }}
QPushButton:disabled, QToolButton:disabled, QComboBox:disabled {{
    color: {disabled}; background: {well}; border-color: {line};
}}
#chip {{ border-radius: 11px; padding: 3px 4px; min-height: 16px; }}
#go {{ background: {accent}; border-color: {accent}; color: {on_accent}; padding: 4px; }}
#go:hover, #go:focus {{ border-color: {text}; }}
#go:disabled {{ background: {line}; border-color: {line}; }}
#prose {{ background: transparent; border: none; }}
#topics {{ border: none; background: transparent; outline: none; }}
#topics::item {{ padding: 6px 8px; border-radius: 6px; }}
#topics::item:selected {{ background: {accent_soft}; color: {accent}; }}
#tight {{ padding: 5px 0; }}
#small {{ padding: 2px 8px; }}
#flat {{ border-color: transparent; background: transparent; padding: 4px; }}
#flat:hover, #flat:focus {{ background: {accent_soft}; }}
#link {{ border-color: transparent; background: transparent; padding: 1px 0; color: {accent}; }}
#link:hover, #link:focus {{ color: {text}; }}
#link:disabled {{ color: {disabled}; }}
#play {{ background: {accent}; border: 2px solid {accent}; border-radius: 21px; }}
#play:hover, #play:focus {{ border-color: {text}; }}
#value {{ border-color: transparent; background: transparent; padding: 0; border-radius: 3px; }}
#value:hover, #value:focus {{ border-color: {line}; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {muted}; border-radius: 2px;
}}
QSlider {{ min-height: 16px; }}
QSlider::groove:horizontal {{ height: 4px; background: {line}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{
    width: 14px; margin: -5px 0; background: {accent}; border-radius: 7px;
}}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{ background: {line}; }}
QTabBar {{ font-size: {tab_size}px; outline: none; }}
QTabBar::tab {{
    color: {muted}; padding: 2px 0 4px 0; margin-right: 14px; font-weight: 600;
    border-bottom: 2px solid transparent;
}}
QTabBar::tab:disabled {{ color: {disabled}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:selected:focus {{ color: {accent}; }}
QSplitter::handle {{ background: transparent; }}
QScrollArea, #scrolled {{ background: transparent; border: none; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 8px; }}
QScrollBar:horizontal {{ height: 8px; }}
QScrollBar::handle {{ background: {line}; border-radius: 4px; min-height: 24px; min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QAbstractItemView {{ border: 1px solid {line}; gridline-color: {line}; }}
QTableView:focus {{ border-color: {text}; }}
QTableView::item:focus, QTableView::item:selected {{ background: {accent_soft}; color: {text}; }}
QHeaderView {{ border: none; }}
QHeaderView::section {{
    background: {well}; color: {muted}; border: none; border-bottom: 1px solid {line};
    padding: 3px 6px;
}}
"""


_TYPE_SIZE = re.compile(r"(?<=font-size: )\d+")


def theme() -> Theme:
    application = QApplication.instance()
    return THEMES.get(application.property("theme") if application else "", LIGHT)


def enlarged(pixels: float) -> int:
    """A size of type, or of something that holds type, as large as the presentation mode wants."""
    application = QApplication.instance()
    return round(pixels * ((application and application.property("enlargement")) or 1))


def apply_theme(application: QApplication, chosen: Theme) -> None:
    """Restyle the application. Widgets with colours or sizes of their own get a StyleChange."""
    font = application.font()
    if application.property("theme") is None:
        application.setStyle("Fusion")
        font.setFamilies(["Inter", font.family()])
    font.setPixelSize(enlarged(12))
    application.setFont(font)
    application.setProperty("theme", chosen.name)
    role, disabled = QPalette.ColorRole, faded(chosen.muted, 0.55)
    palette = QPalette(QColor(chosen.card), QColor(chosen.window))
    for colour, roles in (
        (chosen.card, (role.Base, role.ToolTipBase)),
        (chosen.well, (role.AlternateBase,)),
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, disabled)
    application.setPalette(palette)
    disabled_name = disabled.name(QColor.NameFormat.HexArgb)
    style = _TYPE_SIZE.sub(lambda size: str(enlarged(int(size[0]))), _STYLE)
    tab_size = round(14 * (application.property("tab_enlargement") or 1))
    # Straight from one sheet to another, Qt would restyle each widget once for every ancestor.
    application.setStyleSheet("")
    application.setStyleSheet(
        style.format(**vars(chosen), disabled=disabled_name, tab_size=tab_size)
    )


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result
